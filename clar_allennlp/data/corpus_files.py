"""The files of a reader's data path, and the sentences that each of them contributes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.common.file_utils import cached_path

from clar_allennlp.corpus import Sentence, read_corpus
from clar_allennlp.decoding.example import LESSONS, Lesson
from clar_allennlp.files import CorpusError


@dataclass
class CorpusFile:
    """
    One file of a language, and which of its sentences to use.

    # Parameters

    path : A path or a URL, in any corpus format.
    skip_sentences, max_sentences : Leave out so many sentences, and then take at most so many.
    max_together : Take no more than make this many with the language's earlier files of the same
        kind, which are those with roles or those without.
    teaches : Which of "roles", "senses", "predicates" and "tree" to learn from the file.
    words : The UD file of a UP 2.0 corpus.
    encoding : The text encoding of both.
    """

    path: str
    max_sentences: int | None = None
    skip_sentences: int = 0
    max_together: int | None = None
    teaches: Sequence[Lesson] = LESSONS
    words: str | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if not self.teaches or not set(self.teaches) <= set(LESSONS):
            raise ConfigurationError(f"{self.path}: `teaches` lists some of {', '.join(LESSONS)}.")

    @property
    def is_treebank(self) -> bool:
        """Whether only its trees are wanted, so that it needs no roles."""
        return set(self.teaches) == {"tree"}

    def all_sentences(self) -> Iterator[Sentence]:
        """Yields every sentence of the file, whatever it can teach and whatever the limits."""
        path, words = local_path(self.path), self.words and local_path(self.words)
        try:
            yield from read_corpus(path, words=words, encoding=self.encoding)
        except CorpusError as error:  # a download's own name would mean nothing to the user
            name = self.path if error.path == path else error.path
            raise CorpusError(name, error.line, error.cause) from None

    def read(self, read_before: int = 0) -> list[Sentence]:
        """
        Returns the sentences that can teach: the annotated ones, or a treebank's with a tree.

        `read_before` is the number that `max_together` has counted so far.
        """
        limits = [self.max_sentences]
        if self.max_together is not None:
            limits.append(max(self.max_together - read_before, 0))
        most = min((limit for limit in limits if limit is not None), default=None)
        if most == 0 and read_before:
            return []
        useful = (s for s in self.all_sentences() if (s.heads if self.is_treebank else s.annotated))
        kept = list(islice(islice(useful, self.skip_sentences, None), most))
        if self.is_treebank and not kept:
            raise CorpusError(self.path, None, "no sentence with a tree (HEAD) was read from it")
        cut_short = read_before and len(kept) == most
        if not (self.is_treebank or cut_short or any(sentence.frames for sentence in kept)):
            cause = f"none of the {len(kept)} annotated sentences read has a predicate"
            cause = cause if kept else "no sentence read from it is annotated with a predicate"
            raise CorpusError(self.path, None, cause)
        has_roles = any(frame.arguments for sentence in kept for frame in sentence.frames)
        if "roles" in self.teaches and not (cut_short or has_roles):
            cause = f"none of the {len(kept)} annotated sentences read has an argument"
            raise CorpusError(self.path, None, cause)
        return kept


def local_path(path_or_url: str) -> str:
    """Returns the path of a file, which is downloaded first if it is a URL."""
    if "://" not in path_or_url and not Path(path_or_url).expanduser().is_file():
        raise CorpusError(path_or_url, None, f"there is no such file, seen from {Path.cwd()}")
    try:
        return cached_path(path_or_url)
    except Exception as error:  # each scheme has the errors of its own library
        cause = " ".join(str(error).split())
        raise CorpusError(path_or_url, None, f"can't be downloaded: {cause}") from None


def corpus_files(data_path: Any, default_language: str | None) -> Iterator[tuple[str, CorpusFile]]:
    """
    Yields each file of a data path with its language.

    A data path maps each language to a path, a URL, an object with the fields of `CorpusFile`, or
    a list of those. A bare path is in `default_language`.
    """
    if not isinstance(data_path, Mapping):
        if default_language is None:
            raise ConfigurationError('Name the language of the file: {"en": "FILE"}.')
        data_path = {default_language: data_path}
    keys = [field.name for field in fields(CorpusFile)]
    for language, entries in data_path.items():
        if not re.fullmatch(r"[\w-]+", language):
            raise ConfigurationError(f"{language!r} is no language name: use letters, _ or -.")
        for entry in entries if isinstance(entries, list) else [entries]:
            given = entry if isinstance(entry, Mapping) else {"path": str(entry)}
            if "path" not in given or not set(given) <= set(keys):
                raise ConfigurationError(
                    f"A file of {language} has the keys {', '.join(given)}. It needs `path`, "
                    f"and may have {', '.join(keys[1:])}."
                )
            yield language, CorpusFile(**given)
