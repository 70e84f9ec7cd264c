"""Splits raw text into sentences and words, with libraries that download nothing."""

from collections.abc import Iterator

from clar_allennlp.text.languages import language_code
from clar_allennlp.text.sentences import Span, sentence_spans
from clar_allennlp.text.words import word_spans

Offsets = list[Span]  # each word's start and end in the text


def sentence_offsets(text: str, language: str) -> Iterator[Offsets]:
    """Yield the offsets of the words of each sentence in `text`."""
    code = language_code(language)
    for start, end in sentence_spans(text, code):
        if spans := word_spans(text[start:end], code):
            yield [(start + first, start + last) for first, last in spans]


def word_offsets(text: str, language: str) -> Offsets:
    """Return the offsets of all the words in `text`, which is taken as one sentence."""
    return [span for sentence in sentence_offsets(text, language) for span in sentence]
