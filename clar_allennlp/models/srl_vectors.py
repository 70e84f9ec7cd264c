"""A trained `polyglot_srl` archive as the token indexer and embedder of another model."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.data import DatasetReader, Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers.token_indexer import IndexedTokenList
from allennlp.models.archival import load_archive
from allennlp.modules import TokenEmbedder

from clar_allennlp.compat.distributed import rank
from clar_allennlp.compat.fields import keep_own_vocabulary
from clar_allennlp.compat.own_archives import EXTRAS_FOLDER
from clar_allennlp.corpus import Sentence
from clar_allennlp.data.archive_guards import archive_files
from clar_allennlp.data.namespaces import label_sets_in
from clar_allennlp.data.reader import PolyglotReader
from clar_allennlp.files import atomic_path
from clar_allennlp.modules.transformer_embedder import TransformerWordEmbedder


@TokenIndexer.register("polyglot_srl")
class SrlIndexer(TokenIndexer):
    """
    Indexes words as the archive's own reader does, with the archive's own vocabulary. An archive
    that needs lemmas and tags takes them from the tokens' `lemma_` and `tag_`.

    # Parameters

    archive : The path or URL of a `polyglot_srl` archive, or the folder of a finished run.
    language : The language of the text, which the archive must have been trained on.
    serialization_dir : Given by AllenNLP. The run keeps a copy of the archive there.
    """

    def __init__(
        self, archive: str, language: str, serialization_dir: Optional[str] = None
    ) -> None:
        super().__init__()
        self._language = language
        with _opened(archive, serialization_dir) as folder:
            reader = Params.from_file(Path(folder, "config.json"))["dataset_reader"]
            self._reader = DatasetReader.from_params(reader, serialization_dir=folder)
            self._vocab = Vocabulary.from_files(Path(folder, "vocabulary"))
        if not isinstance(self._reader, PolyglotReader):
            raise ConfigurationError(f"{archive} is no polyglot_srl archive.")
        languages = [labels.name for labels in label_sets_in(self._vocab)]
        if language not in languages:
            raise ConfigurationError(f"{archive} was not trained on the language {language!r}.")
        self._language_number = languages.index(language)

    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        """The outer model's vocabulary needs nothing."""

    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        """Returns a mask, the language, and what the archive's indexers give, as `indexer/key`."""
        lemmas, tags = _column(tokens, "lemma_"), _column(tokens, "tag_")
        words = [token.ensure_text() for token in tokens]
        sentence = Sentence(
            words, lemmas=lemmas, predicted_lemmas=lemmas, pos=tags, predicted_pos=tags
        )
        instance = self._reader.text_to_instance(self._language, sentence)
        self._reader.apply_token_indexers(instance)
        field: Any = instance["tokens"]
        # Only to be echoed: `basic_classifier` fails without ids under this name.
        ids = [vocabulary.get_token_index(word) for word in words]
        languages = [self._language_number] * len(words)
        return {"mask": [True] * len(words), "token_ids": ids, "languages": languages} | {
            f"{name}/{key}": values
            for name, indexer in field.token_indexers.items()
            for key, values in indexer.tokens_to_indices(field.tokens, self._vocab).items()
        }

    def get_empty_token_list(self) -> IndexedTokenList:
        return self.tokens_to_indices([], self._vocab)


@TokenEmbedder.register("polyglot_srl")
class SrlEmbedder(TokenEmbedder):
    """
    Embeds the output of the `polyglot_srl` indexer as the vectors that the archive's model gives
    each word before it looks at any predicate.

    # Parameters

    archive : The same archive as the indexer's.
    trainable : Go on training the layers that SRL training changed.
    serialization_dir : Given by AllenNLP. The run keeps a copy of the archive there.
    """

    def __init__(
        self, archive: str, trainable: bool = False, serialization_dir: Optional[str] = None
    ) -> None:
        super().__init__()
        self._trainable = trainable
        with _opened(archive, serialization_dir) as folder:
            self.srl: Any = load_archive(folder).model.eval()
        keep_own_vocabulary(self.srl)
        # One word shows the width, and which parameters lie on the way to the vectors.
        indexer = SrlIndexer(archive, self.srl.languages[0], serialization_dir)
        word = indexer.tokens_to_indices([Token("a", lemma_="a", tag_="X")], Vocabulary())
        count = len(self.srl.languages)
        batch = {key: torch.tensor([values] * count) for key, values in word.items()}
        with torch.enable_grad():
            vectors = self(**batch | {"languages": torch.arange(count)[:, None]})
            if trainable and vectors.requires_grad:
                vectors.sum().backward()
        self._width = vectors.size(-1)
        for parameter in self.srl.parameters():  # DDP refuses those that get no gradient
            parameter.requires_grad_(parameter.grad is not None)
            parameter.grad = None
        self.train()

    def get_output_dim(self) -> int:
        return self._width

    def forward(
        self,
        mask: torch.Tensor,
        token_ids: torch.Tensor,
        languages: torch.Tensor,
        **indexed: torch.Tensor,
    ) -> torch.Tensor:
        """
        Runs the archive's embedder, and the trunk of each sentence's language.

        # Parameters

        mask : (sentences, words), false for padding.
        token_ids : (sentences, words), the ids in the outer vocabulary, which are not used.
        languages : (sentences, words), the number of each word's language in the archive.
        indexed : The tensors of the archive's own indexers, each named `indexer/key`.

        # Returns

        The words' vectors as (sentences, words, width), with zeros for padding.
        """
        tokens: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for path, tensor in indexed.items():
            name, _, key = path.rpartition("/")
            tokens[name][key] = tensor
        vectors = self.srl.embedder(tokens)
        trunks = [self.srl.networks[name].trunk for name in self.srl.languages]
        numbers = languages[:, :1, None]
        # DDP needs a gradient for each trunk that can be trained.
        run = range(len(trunks)) if is_distributed() else numbers.unique().tolist()
        return (
            sum(trunks[n](vectors, mask)[0].vectors * (numbers == n) for n in run) * mask[..., None]
        )

    def train(self, mode: bool = True) -> "SrlEmbedder":
        """Sets the mode as any module does, but a model that isn't trainable gets no dropout."""
        super().train(mode)
        if not self._trainable:
            self.srl.eval()  # no dropout
            for module in self.srl.modules():
                if isinstance(module, TransformerWordEmbedder):
                    module.training = mode  # which turns on its cache, and nothing else
        return self


def _column(tokens: list[Token], attribute: str) -> list[str] | None:
    values = [getattr(token, attribute) for token in tokens]
    return values if all(values) else None


@contextmanager
def _opened(archive: str, serialization_dir: str | None) -> Iterator[str]:
    """The archive's files. The outer run keeps a copy, so that its archive needs no other."""
    name = "srl-" + hashlib.sha256(archive.encode()).hexdigest()[:8]
    kept = Path(serialization_dir or "", EXTRAS_FOLDER, name)
    if serialization_dir and kept.is_dir():
        yield str(kept)
        return
    with archive_files(archive) as folder:
        if serialization_dir and rank() == 0:
            with atomic_path(kept) as staged:
                shutil.copytree(folder, staged)
        yield str(folder)
