"""Splits raw text into sentences and words, with libraries that need no download."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from clar_allennlp.files import UserError

_WITHOUT_SPACES = ("ja", "th")
_LONGEST_RUN = 200  # characters; a longer one is a single word

Offsets = list[tuple[int, int]]  # each word's start and end in the text; the end is exclusive


def word_offsets(text: str, language: str) -> Offsets:
    return _offsets(_document(text, language))


def sentence_offsets(text: str, language: str) -> Iterator[Offsets]:
    document = _pipeline(_code(language)).get_pipe("sentencizer")(_document(text, language))
    return filter(None, map(_offsets, document.sents))


def _offsets(tokens: Any) -> Offsets:
    return [(token.idx, token.idx + len(token)) for token in tokens if not token.is_space]


def _code(language: str) -> str:
    """`pt` for a corpus that was named `pt_bosque` or `pt-BR`."""
    return re.split("[-_]", language.lower())[0]


def _document(text: str, language: str) -> Any:
    pipeline = _pipeline(_code(language))
    if _code(language) != "zh":
        return pipeline.tokenizer(text)
    import rjieba
    from spacy.tokens import Doc

    words = rjieba.cut(text)  # spaCy alone would give single characters
    return Doc(pipeline.vocab, words=words, spaces=[False] * len(words))


@cache
def _pipeline(code: str) -> Any:
    import spacy

    try:
        pipeline = spacy.blank(code)
    except ImportError as error:
        if code in _WITHOUT_SPACES:
            raise UserError(f"splitting text in {code!r} needs another package: {error}") from None
        pipeline = spacy.blank("xx")  # spaCy's general rules
    if isinstance(pipeline.tokenizer, spacy.tokenizer.Tokenizer):
        # spaCy takes quadratic time to peel punctuation off a run without spaces.
        own = pipeline.tokenizer.token_match
        pipeline.tokenizer.token_match = lambda run: len(run) > _LONGEST_RUN or (own and own(run))
    pipeline.add_pipe("sentencizer")
    return pipeline
