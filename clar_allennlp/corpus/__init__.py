"""Sentences with semantic roles, and the files that hold them. No torch, no AllenNLP."""

from clar_allennlp.corpus.errors import CorpusError, StrPath, UserError
from clar_allennlp.corpus.files import atomic_output, read_lines
from clar_allennlp.corpus.jsonl import sentence_from_json, sentence_to_json
from clar_allennlp.corpus.limits import (
    MAX_LINE_CHARACTERS,
    MAX_PREDICATES,
    MAX_SENTENCE_CHARACTERS,
    MAX_WORDS,
)
from clar_allennlp.corpus.reading import read_corpus
from clar_allennlp.corpus.sentence import Argument, Frame, Sentence
from clar_allennlp.corpus.writing import write_corpus

__all__ = [
    "MAX_LINE_CHARACTERS",
    "MAX_PREDICATES",
    "MAX_SENTENCE_CHARACTERS",
    "MAX_WORDS",
    "Argument",
    "CorpusError",
    "Frame",
    "Sentence",
    "StrPath",
    "UserError",
    "atomic_output",
    "read_corpus",
    "read_lines",
    "sentence_from_json",
    "sentence_to_json",
    "write_corpus",
]
