"""
The three parts of `tagger.jsonnet` that AllenNLP lacks: a reader for one column of CoNLL-U, and a
backbone and a head that make its `multitask` model a tagger. None of them knows of CLAR.
"""

from collections.abc import Iterator
from typing import Any, Optional

import conllu
import torch
from allennlp.data import DatasetReader, Instance, TextFieldTensors, Token, TokenIndexer, Vocabulary
from allennlp.data.fields import SequenceLabelField, TextField
from allennlp.models.heads import Head
from allennlp.modules import Backbone, Seq2SeqEncoder, TextFieldEmbedder
from allennlp.nn.util import get_text_field_mask, sequence_cross_entropy_with_logits
from allennlp.training.metrics import CategoricalAccuracy

from clar_allennlp.files import CorpusError, read_lines


@DatasetReader.register("conllu_tags")
class ConlluTagReader(DatasetReader):
    """
    Reads the words of a CoNLL-U file, compressed or not, with the tags of one column.

    # Parameters

    column : `upos` or `xpos`. Its tags go to the namespace `upos_tags` or `xpos_tags`.
    token_indexers : How the words are indexed.
    skip_sentences : How many sentences at the start of the file are left out.
    """

    def __init__(
        self,
        column: str,
        token_indexers: dict[str, TokenIndexer],
        skip_sentences: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._column = column
        self._token_indexers = token_indexers
        self._skip_sentences = skip_sentences

    def _read(self, path: str) -> Iterator[Instance]:
        try:
            sentences = conllu.parse("\n".join(line for _, line in read_lines(path)))
        except conllu.exceptions.ParseException as error:
            raise CorpusError(path, None, f"this is not CoNLL-U ({error})") from None
        if len(sentences) <= self._skip_sentences:
            cause = f"the config skips {self._skip_sentences} sentences, of {len(sentences)} in all"
            raise CorpusError(path, None, cause)
        for number, sentence in list(enumerate(sentences, 1))[self._skip_sentences :]:
            # Multiword tokens and empty nodes have ids such as 1-2 and 1.1.
            words = [word for word in sentence if isinstance(word["id"], int)]
            tags = [word.get(self._column) or "_" for word in words]
            if set(tags) <= {"_"}:
                raise CorpusError(path, None, f"sentence {number} has no {self._column.upper()}")
            yield self.text_to_instance([word["form"] for word in words], tags)

    def text_to_instance(self, words: list[str], tags: Optional[list[str]] = None) -> Instance:
        text = TextField([Token(word) for word in words])
        instance = Instance({"text": text})
        if tags is not None:
            instance.add_field("tags", SequenceLabelField(tags, text, f"{self._column}_tags"))
        return instance

    def apply_token_indexers(self, instance: Instance) -> None:
        instance["text"].token_indexers = self._token_indexers


@Backbone.register("embed_and_encode")
class EmbedAndEncode(Backbone):
    """
    Gives each word a vector in context, of shape (batch, words, width).

    # Parameters

    embedder : Embeds the words.
    encoder : Runs over the embedded words.
    dropout : The rate of dropout before and after the encoder.
    """

    def __init__(
        self, embedder: TextFieldEmbedder, encoder: Seq2SeqEncoder, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.embedder, self.encoder, self.dropout = embedder, encoder, torch.nn.Dropout(dropout)

    def forward(self, text: TextFieldTensors) -> dict[str, torch.Tensor]:
        mask = get_text_field_mask(text)
        encoded = self.encoder(self.dropout(self.embedder(text)), mask)
        return {"encoded_text": self.dropout(encoded), "encoded_text_mask": mask}


@Head.register("tagger")
class TaggerHead(Head):
    """
    Tags each word with one linear layer, `projection`, and reports its accuracy.

    # Parameters

    input_dim : The width of the backbone's vectors.
    namespace : The vocabulary namespace of the tags.
    """

    def __init__(self, vocab: Vocabulary, input_dim: int, namespace: str) -> None:
        super().__init__(vocab)
        self.projection = torch.nn.Linear(input_dim, vocab.get_vocab_size(namespace))
        self._accuracy = CategoricalAccuracy()

    def forward(
        self,
        encoded_text: torch.Tensor,
        encoded_text_mask: torch.Tensor,
        tags: Optional[torch.Tensor] = None,
    ) -> dict[str, torch.Tensor]:
        logits = self.projection(encoded_text)  # (batch, words, tags)
        if tags is None:
            return {"logits": logits}
        self._accuracy(logits, tags, encoded_text_mask)
        loss = sequence_cross_entropy_with_logits(logits, tags, encoded_text_mask, average="token")
        return {"logits": logits, "loss": loss}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return {"accuracy": self._accuracy.get_metric(reset)}
