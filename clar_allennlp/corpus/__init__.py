"""Sentences with semantic roles, and the files that hold them. No torch, no AllenNLP."""

from clar_allennlp.corpus.reading import read_corpus
from clar_allennlp.corpus.records import JsonSentence, sentence_from_json, sentence_to_json
from clar_allennlp.corpus.sentence import Argument, Frame, Sentence
from clar_allennlp.corpus.writing import OUTPUT_FORMATS, write_corpus
from clar_allennlp.files import CorpusError  # what `read_corpus` raises

__all__ = [
    "OUTPUT_FORMATS",
    "Argument",
    "CorpusError",
    "Frame",
    "JsonSentence",
    "Sentence",
    "read_corpus",
    "sentence_from_json",
    "sentence_to_json",
    "write_corpus",
]
