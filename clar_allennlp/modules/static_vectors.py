"""Frozen word vectors, such as MUSE's or fastText's, from a file for each language."""

import logging
from pathlib import Path
from typing import Optional

import numpy
import torch
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder

from clar_allennlp.compat.distributed import rank
from clar_allennlp.compat.own_archives import EXTRAS_FOLDER
from clar_allennlp.data.language_ids import vocabulary_key
from clar_allennlp.data.vector_files import read_vectors
from clar_allennlp.files import CorpusError, atomic_output

logger = logging.getLogger(__name__)

_LEAST_COVERAGE = 0.05  # of the distinct training words; a real file has most of them


@TokenEmbedder.register("static_vectors")
class StaticVectors(TokenEmbedder):
    """
    Embeds the output of a lower-casing `language_id` indexer. A word with no vector gets zeros.

    The first `max_vectors` words of each file join the training words in the vocabulary, so that
    a word first met in prediction has its vector. The table is written once, beside the
    checkpoints, and the archive takes it along.

    # Parameters

    vocab : Given by AllenNLP. The files' words are added to it.
    files : Each language's file of vectors, as a path or a URL.
    namespace : The indexer's namespace.
    max_vectors : How many rows to keep from the start of each file, beside the training words'.
    encoding : The files' text encoding.
    serialization_dir : Given by AllenNLP. The table is stored there.
    """

    table: torch.Tensor

    def __init__(
        self,
        vocab: Vocabulary,
        files: dict[str, str],
        namespace: str = "vectors",
        max_vectors: int = 200_000,
        encoding: str = "utf-8",
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__()
        stored = Path(serialization_dir or "", EXTRAS_FOLDER, f"{namespace}.npy")
        # A recovered run has the table, but has built its vocabulary from the corpora again.
        table = numpy.load(stored) if serialization_dir and stored.exists() else None
        if table is None or len(table) > vocab.get_vocab_size(namespace):
            table = _read_table(vocab, namespace, files, max_vectors, encoding)
            if serialization_dir and rank() == 0:
                with atomic_output(stored, "wb") as file:
                    numpy.save(file, table)
        self.__dict__["table"] = torch.from_numpy(table)  # no buffer: DDP would send it each step

    def get_output_dim(self) -> int:
        return self.table.size(1)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """Looks up word ids of (batch, words), and returns (batch, words, width)."""
        ids = tokens.cpu()
        # A model that contains this one may have extended the vocabulary.
        return self.table[ids.masked_fill(ids >= len(self.table), 0)].to(tokens.device)


def _read_table(
    vocab: Vocabulary, namespace: str, files: dict[str, str], max_vectors: int, encoding: str
) -> numpy.ndarray:
    rows: dict[int, numpy.ndarray] = {}
    width = None
    known = list(vocab.get_token_to_index_vocabulary(namespace))
    for language, path in files.items():
        prefix = vocabulary_key(language, "").lower()
        wanted = {key.removeprefix(prefix) for key in known if key.startswith(prefix)}
        found = set()
        for word, vector in read_vectors(path, max_vectors, wanted, encoding):
            found.add(word.lower())
            width = width or len(vector)
            if len(vector) != width:
                cause = f"its vectors have {len(vector)} numbers, and the other files' {width}"
                raise CorpusError(path, None, cause)
            # Files go from frequent to rare, so the first of a word's rows is the best.
            rows.setdefault(vocab.add_token_to_namespace(prefix + word.lower(), namespace), vector)
        _check_coverage(path, language, wanted, found)
    table = numpy.zeros((vocab.get_vocab_size(namespace), width or 0), dtype=numpy.float32)
    while rows:
        index, vector = rows.popitem()
        table[index] = vector
    return table


def _check_coverage(path: str, language: str, wanted: set[str], found: set[str]) -> None:
    # Any language's file has punctuation and numbers, so only words with letters count.
    words = {word for word in wanted if any(map(str.isalpha, word))}
    covered = len(words & found)
    coverage = f"it has vectors for {covered:,} of the {len(words):,} training words of {language}"
    logger.info("%s: %s", path, coverage)
    if covered < _LEAST_COVERAGE * len(words):
        cause = f"{coverage}; is it the file for this language, and is `encoding` right?"
        raise CorpusError(path, None, cause)
