"""Reads a corpus for each of any number of languages."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Optional

from allennlp.common.checks import ConfigurationError
from allennlp.common.file_utils import cached_path
from allennlp.data import DatasetReader, Instance, TokenIndexer
from allennlp.data.fields import TextField

from clar_allennlp.corpus import Frame, Sentence, read_corpus
from clar_allennlp.data.example import Example, ExampleField, Predicates
from clar_allennlp.data.language_ids import LanguageIdIndexer, LanguageToken
from clar_allennlp.files import CorpusError, UserError
from clar_allennlp.text.requests import Request, read_requests

logger = logging.getLogger(__name__)


@dataclass
class CorpusFile:
    path: str
    max_sentences: int | None = None
    skip_sentences: int = 0
    unlabelled: bool = False
    words: str | None = None  # the UD file of a UP 2.0 corpus
    encoding: str = "utf-8"


def local_path(path_or_url: str) -> str:
    if "://" not in path_or_url and not Path(path_or_url).expanduser().is_file():
        raise CorpusError(path_or_url, None, f"there is no such file, seen from {Path.cwd()}")
    return cached_path(path_or_url)


@DatasetReader.register("conll2009_polyglot")
class PolyglotReader(DatasetReader):
    """
    The data path maps each language to a file, a URL, an object with the fields of `CorpusFile`,
    or a list of those. A bare path is in the `target` language. Any format of `corpus` will do.

    # Parameters

    gold_columns : Use LEMMA and POS. The shared task allows only PLEMMA and PPOS, the default.
    notice : Logged as a warning when reading starts.
    """

    def __init__(
        self,
        token_indexers: Optional[dict[str, TokenIndexer]] = None,
        target: Optional[str] = None,
        gold_columns: bool = False,
        notice: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        self._token_indexers = token_indexers or {"tokens": LanguageIdIndexer()}
        self.target = target
        self._gold_columns = gold_columns
        self._notice = notice
        self._needed = {getattr(i, "_feature_name", None) for i in self._token_indexers.values()}

    def _read(self, file_path: Any) -> Iterator[Instance]:
        if self._notice:
            logger.warning(self._notice)
            self._notice = None
        files = [(language, f, local_path(f.path)) for language, f in self._files(file_path)]
        corpora = [(language, f, _read_file(language, f, path)) for language, f, path in files]
        sizes = Counter[str]()
        for language, file, corpus in corpora:
            sizes[language] += 0 if file.unlabelled else len(corpus)
        for language, file, corpus in corpora:
            for request in self.shard_iterable(corpus):
                predicates: Predicates = "given" if request.predicates_given else "all"
                try:
                    yield self.text_to_instance(
                        language, request.sentence, not file.unlabelled, predicates, sizes[language]
                    )
                except UserError as error:
                    raise CorpusError(file.path, request.sentence.line, str(error)) from None

    def _files(self, data_path: Any) -> Iterator[tuple[str, CorpusFile]]:
        if not isinstance(data_path, Mapping):
            if self.target is None:
                raise ConfigurationError('Name the language of the file: {"en": "FILE"}.')
            data_path = {self.target: data_path}
        for language, entries in data_path.items():
            if not re.fullmatch(r"[\w-]+", language):
                raise ConfigurationError(f"{language!r} is no language name: use letters, _ or -.")
            for entry in entries if isinstance(entries, list) else [entries]:
                fields = entry if isinstance(entry, Mapping) else {"path": str(entry)}
                yield language, CorpusFile(**fields)

    def text_to_instance(
        self,
        language: str,
        sentence: Sentence,
        labelled: bool = False,
        predicates: Predicates = "given",
        corpus_size: int = 0,
    ) -> Instance:
        if self._gold_columns:
            lemmas, tags, names = sentence.lemmas, sentence.pos, ("LEMMA", "POS")
        else:
            lemmas, tags = sentence.predicted_lemmas, sentence.predicted_pos
            names = ("PLEMMA", "PPOS")
        if "tag_" in self._needed and tags is None:
            raise UserError(_missing_column("tags", names[1], "pos"))
        # A sentence of punctuation alone can have `_` for every lemma.
        if "lemma_" in self._needed and lemmas is None and (sentence.frames or not labelled):
            raise UserError(_missing_column("lemmas", names[0], "lemmas"))
        blank = ["_"] * len(sentence.words)
        columns = zip(sentence.words, lemmas or blank, tags or blank, strict=True)
        tokens = [LanguageToken(word, lemma, tag, language) for word, lemma, tag in columns]
        example = Example(language, sentence, lemmas, labelled, predicates, corpus_size)
        return Instance({"tokens": TextField(tokens), "examples": ExampleField(example)})

    def apply_token_indexers(self, instance: Instance) -> None:
        instance["tokens"].token_indexers = self._token_indexers


def _read_file(language: str, file: CorpusFile, path: str) -> list[Request]:
    requests: Iterator[Request]
    if file.unlabelled:
        found = read_requests(path, language, encoding=file.encoding)
        requests = (_without_labels(request) for request in found if request.sentence.words)
    else:
        words = file.words and local_path(file.words)
        corpus = read_corpus(path, words=words, encoding=file.encoding)
        requests = (Request(language, s, predicates_given=True) for s in corpus if s.annotated)
    end = None if file.max_sentences is None else file.skip_sentences + file.max_sentences
    try:
        kept = list(islice(requests, file.skip_sentences, end))
    except CorpusError as error:  # a download's own name would mean nothing to the user
        name = file.path if error.path == path else error.path
        raise CorpusError(name, error.line, error.cause) from None
    if not file.unlabelled and not any(request.sentence.frames for request in kept):
        cause = f"none of the {len(kept)} annotated sentences read has a predicate"
        raise CorpusError(file.path, None, cause)
    return kept


def _without_labels(request: Request) -> Request:
    """Keeps the words, lemmas, tags and the places of predicates: no role, sense or tree."""
    frames = [Frame(frame.predicate) for frame in request.sentence.frames]
    sentence = replace(request.sentence, frames=frames, heads=None, relations=None)
    # A treebank in CoNLL-2009's layout has no marks, which doesn't mean no predicates.
    return Request(request.language, sentence, predicates_given=bool(frames))


def _missing_column(what: str, column: str, key: str) -> str:
    return (
        f'this model needs {what} (the {column} column, or "{key}" in JSON) and the sentence has '
        "none; architecture='fast' needs only words"
    )
