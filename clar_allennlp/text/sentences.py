"""
Finds where sentences end.

Unicode's rules, as ICU applies them, propose the ends. They know no abbreviations, so sentencex,
which has lists for many languages, may overrule one. Cutting a sentence in two loses arguments
and joining two loses few, so a doubtful end is left out.
"""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from unicodedata import normalize

import regex
import sentencex
from icu4py.breakers import SentenceBreaker

Span = tuple[int, int]  # a start and an end in a text's characters; the end is exclusive

_CONTEXT = 60  # characters on each side of a proposed end that decide about it
_ABBREVIATIONS_OF = {"nb": "da"}  # sentencex has no Norwegian list, and the Danish one is close
_CAPITALISED_NOUNS = ("de", "lb", "gsw")  # so a capital after `3.` starts no sentence

# ICU ends no sentence before a digit or a small letter, as the stop may be an abbreviation's. It
# seldom is after a long word or a space, and a writer who uses no capitals gives no such hint.
_STOP_AFTER_LONG_WORD = regex.compile(r"(?<=(?:\p{L}\p{M}*){5}|\s)\.\s+(?=\w)")
_STOP_AFTER_ANY_WORD = regex.compile(r"(?<=(?:\p{L}\p{M}*){2}|\s)\.\s+(?=\w)")

_LONE_CLOSING_MARK = regex.compile(r"[\p{Pe}»”›](?:\s+|$)")  # French sets them off with a space
_OPENING_MARK = regex.compile(r"[\p{Ps}“‘]")
_INSIDE_A_WORD = regex.compile(r"(?<=[!-~])[\p{Latin}\d\p{P}\p{S}&&\P{ea=W}]", regex.V1)
_QUOTED_OUTCRY = regex.compile(r"(?<=[!?][\p{P}\s]*[\p{Pi}\p{Pf}\p{Pe}\"']\s+)[\p{Ll},;:]")
_SHORT_WORD_THEN_NUMBER = regex.compile(r"(?<=\b\p{L}{1,3}\.\s+)\d")  # `No. 5`, `kl. 12`
_ORDINAL = regex.compile(r"(?<=(?:^|[\s(])\d{1,2}\.\s+)")
_LIST_NUMBER = regex.compile(r"\s*(?:\d{1,3}\.)+\s*")
_INITIALS = regex.compile(r"(?<=(?:\b(?:\p{Ll}{1,3}\.){2,}|(?<!\S)(?!I)\p{Lu}\.)\s+)")  # `f.eks.`
_LAST_WORDS = regex.compile(r"(?r)(?:\w+ )?\w[\w.-]*\.\s+$")
_LONG_WORD = regex.compile(r"\p{L}{7}\. +$")  # is no abbreviation
_FIRST_WORD = regex.compile(r"\w+")


def sentence_spans(text: str, code: str) -> Iterator[Span]:
    """
    Yield the span of each sentence, with the white space that follows it, so that the spans cover
    the text. A line break is white space like any other. `code` comes from `language_code`.
    """
    text = regex.sub(r"\s", " ", text)
    proposed = set(accumulate(map(len, SentenceBreaker(text, code))))
    stops = _STOP_AFTER_ANY_WORD if text.islower() else _STOP_AFTER_LONG_WORD
    proposed.update(stop.end() for stop in stops.finditer(text))
    ends = [0]
    for end in sorted(proposed):
        end = _with_its_own_marks(text, ends[-1], end)
        if ends[-1] < end < len(text) and not _runs_on(text, ends[-1], end, code):
            ends.append(end)
    return pairwise([*ends, len(text)])


def _with_its_own_marks(text: str, start: int, end: int) -> int:
    """Move a sentence's end so that closing marks stay with it, and opening marks do not."""
    if closing := _LONE_CLOSING_MARK.match(text, end):
        return closing.end()
    # ICU tells the two kinds apart by the space between them, which Chinese doesn't have.
    while start < end < len(text) and (
        _OPENING_MARK.match(text[end - 1])
        or (text[end - 1] == '"' and text.count('"', start, end) % 2)
    ):
        end -= 1
    return end


def _runs_on(text: str, start: int, end: int, code: str) -> bool:
    """Say whether the sentence that began at `start` goes on after the proposed `end`."""
    signs = [_INSIDE_A_WORD, _QUOTED_OUTCRY, _SHORT_WORD_THEN_NUMBER, _INITIALS]
    if code in _CAPITALISED_NOUNS:
        signs.append(_ORDINAL)
    before = normalize("NFC", text[max(start, end - _CONTEXT) : end])
    after = normalize("NFC", text[end : end + _CONTEXT])
    if _LIST_NUMBER.fullmatch(before) or any(s.match(before + after, len(before)) for s in signs):
        return True
    last, first = _LAST_WORDS.search(before), _FIRST_WORD.search(after)
    if not last or not first or _LONG_WORD.search(before):
        return False
    # sentencex sees the words alone: given quotation marks, it ends no sentence between two.
    following = first[0].capitalize() if first[0].isalpha() else "X"
    return len(sentencex.segment(_ABBREVIATIONS_OF.get(code, code), last[0] + following)) == 1
