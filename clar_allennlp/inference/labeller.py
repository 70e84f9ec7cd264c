"""Labels any number of sentences with a trained archive."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import torch
from allennlp.data import Batch, Instance
from allennlp.nn.util import move_to_device
from more_itertools import constrained_batches

from clar_allennlp.compat.int8 import quantise_linear_layers
from clar_allennlp.corpus import Frame, Sentence
from clar_allennlp.data.example import Predicates
from clar_allennlp.data.reader import PolyglotReader
from clar_allennlp.files import CorpusError, StrPath, UserError
from clar_allennlp.inference.archives import open_archive
from clar_allennlp.models.polyglot_srl import PolyglotSrl
from clar_allennlp.modules.transformer_embedder import TransformerWordEmbedder
from clar_allennlp.modules.word_encoder import WordEncoder
from clar_allennlp.text.requests import Request, SentenceInput, make_request
from clar_allennlp.text.similar_lengths import similar_lengths

_WINDOW_WORDS = 20_000  # read ahead and sorted by length; this is what keeps memory flat
_BATCH_CELLS = 4_000  # sentences times the longest one's words


class Labeller:
    """
    labeller = Labeller.load("runs/demo/model.tar.gz")
    labeller.label(["Sie gab ihm das Buch."], language="de")
    """

    def __init__(
        self, model: PolyglotSrl, reader: PolyglotReader, verbs_only: bool = False
    ) -> None:
        self.model = model
        self._reader = reader
        self.verbs_only = verbs_only

    @classmethod
    def load(
        cls,
        archive: StrPath,
        fast: bool = False,
        verbs_only: bool = False,
        cuda_device: int | None = None,
    ) -> "Labeller":
        """`fast` runs the transformer in 8 bits on a CPU. A GPU is used where there is one."""
        if cuda_device is None:
            cuda_device = 0 if torch.cuda.is_available() else -1
        loaded = open_archive(archive)
        if not isinstance(loaded.model, PolyglotSrl):
            raise UserError(f"{archive}: this is no polyglot_srl model")
        if cuda_device >= 0:
            loaded.model.cuda(cuda_device)
        elif fast:
            for module in loaded.model.modules():
                if isinstance(module, TransformerWordEmbedder):
                    quantise_linear_layers(module.encoder)
        return cls(loaded.model.eval(), loaded.validation_dataset_reader, verbs_only)

    @property
    def only_language(self) -> str | None:
        return self.model.languages[0] if len(self.model.languages) == 1 else None

    @property
    def frozen_encoder(self) -> WordEncoder | None:
        embedders = (m for m in self.model.modules() if isinstance(m, TransformerWordEmbedder))
        return next((embedder.encoder for embedder in embedders if not embedder.fine_tune), None)

    def label(
        self, sentences: Iterable[SentenceInput], language: str | None = None
    ) -> list[dict[str, Any]]:
        """Each sentence is text, a list of words, or the predictor's JSON input."""
        if isinstance(sentences, str | dict):
            raise UserError("`sentences` is a list: write [sentence] for one")
        requests = (make_request(s, language or self.only_language) for s in sentences)
        return [answer.to_json() for answer in self.stream(requests)]

    def stream(
        self, requests: Iterable[Request], source: StrPath | None = None
    ) -> Iterator[Request]:
        """The requests in order, with frames. Errors name their line in the file `source`."""
        pairs = ((request, self._instance(request, source)) for request in requests)
        windows = constrained_batches(
            pairs, _WINDOW_WORDS, get_len=lambda pair: len(pair[0].sentence.words) + 1
        )
        for window in windows:
            answers = [replace(request) for request, _ in window]
            lengths = {
                i: len(r.sentence.words) for i, (r, _) in enumerate(window) if r.sentence.words
            }
            for batch in similar_lengths(lengths, _BATCH_CELLS):
                sentences = self._run([window[i][1] for i in batch])
                for i, sentence in zip(batch, sentences, strict=True):
                    answers[i].sentence = sentence
            yield from answers

    def beside_gold(self, language: str, files: Any) -> list[tuple[list[Frame], list[Frame]]]:
        """Each sentence's gold and predicted frames. `files` is as in the reader's data path."""
        instances = self._reader.read({language: files})
        gold = [instance["examples"].metadata.sentence for instance in instances]
        answers = self.stream(Request(language, s, predicates_given=True) for s in gold)
        return [(s.frames, answer.sentence.frames) for s, answer in zip(gold, answers, strict=True)]

    def _instance(self, request: Request, source: StrPath | None) -> Instance:
        try:
            heads = self.model.heads_of(request.language)
            if not request.predicates_given and request.sentence.words:
                heads.require_finder()
            found: Predicates = "verbs" if self.verbs_only else "all"
            predicates = "given" if request.predicates_given else found
            instance = self._reader.text_to_instance(
                request.language, request.sentence, predicates=predicates
            )
        except UserError as error:
            if source is None:
                raise
            raise CorpusError(source, request.sentence.line, str(error)) from None
        self._reader.apply_token_indexers(instance)
        return instance

    def _run(self, instances: list[Instance]) -> list[Sentence]:
        batch = Batch(instances)
        batch.index_instances(self.model.vocab)
        inputs = move_to_device(batch.as_tensor_dict(), next(self.model.parameters()).device)
        with torch.no_grad():
            return self.model(**inputs)["sentences"]
