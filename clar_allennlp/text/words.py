"""
Splits a sentence into words as the Universal Dependencies treebanks do.

ICU finds the words of any script, with dictionaries for those that are written without spaces.
The patterns here then say where treebanks differ from it.
"""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import regex
from icu4py.breakers import WordBreaker

from clar_allennlp.text.sentences import Span

_LONGEST_RUN = 200  # characters without a space; more, in a script that has spaces, are one word
_LONGEST_CHINESE_WORD = 3  # jieba's longer entries are mostly phrases, which treebanks split

_ENGLISH_PREFIXES = "anti|co|counter|de|e|ex|inter|mid|mis|multi|non|over|post|pre|pro|re|semi|sub"
_ENGLISH_CLITIC = "n['’]t|['’](?:s|m|d|ll|re|ve)"
_FRENCH_PRONOUN = r"(?:je|tu|ils?|elles?|on|nous|vous|ce|moi|toi|lui|les?|la|leur|y|en)\b"
_NUMBER = r"\d+(?:[.,]\d+)*"
_UNITS = "[kcm]?m|[km]?g|[kmg]b|[ap]m|bn|mph|k"

# What each pattern matches becomes one word, and a later pattern overrules an earlier one. Beside
# a pattern are its languages, where it isn't for all.
_WORD_PATTERNS = [
    # Hyphens: `E-Mails`, `Ein- und Ausgang`, `Star Wars -elokuva`. English keeps few.
    (r"(?<![\w-])(?!\d+-\d+(?![\w-]))(?:\w+(?:[.,'’]\w+)*[-‐‑])+\w+(?:[.,'’]\w+)*", "not en zh ja"),
    (r"\b\p{L}+-(?=[\s,])|(?<!\S)-\p{Ll}[\w-]*", "de nl fi et sv da nb hu"),
    (rf"(?i)\b(?:{_ENGLISH_PREFIXES})-\w+", "en"),
    # Numbers: `10:30`, `1/2/2003`, `555-1234`, `EU:n`, `5 km` from `5km`.
    (r"\b\d+(?:[:/]\d+)+\b|\b\d+(?:-\d+){2,}\b|\b\d{3}-\d{4}\b", ""),
    (r"(?<![\w-])(?:[\w-]+|%):\p{Ll}+\b", "fi sv"),
    (rf"(?i)(?<=\b{_NUMBER})(?:{_UNITS})\b", "en"),
    # Clitics: `do n't`, `can not`, `l' eau`, `dit -il`, `dell' acqua`.
    (rf"(?i)(?<=[\w.])(?:{_ENGLISH_CLITIC})\b|(?<!\S)(?:{_ENGLISH_CLITIC})(?!\S)", "en"),
    (r"(?i)(?<=\bcan)not\b|(?<=\b(?:gon|wan))na\b|(?<=\bgot)ta\b", "en"),
    (r"(?i)(?<=\b(?:do|does|did|is|was|were|are|ca|wo|has|have|[cw]ould|should))nt\b", "en"),
    (r"(?i)\b(?:[cdjlmnst]|\p{L}{0,5}qu)['’](?=\w)", "fr ca"),
    (rf"(?i)(?<=\p{{L}}(?<!rendez))(?:-t)?-{_FRENCH_PRONOUN}(?!-(?!{_FRENCH_PRONOUN}))", "fr"),
    (r"\b\p{L}+['’](?=\w)", "it"),
    # A full stop inside a sentence is an abbreviation's or an ordinal's, or lacks its space.
    (r"(?<=\p{Ll}{3})\.(?=\p{Lu}\p{Ll})", ""),
    (r"(?<![\w.])\p{L}[\p{L}\p{M}.]*(?<!\.)\.(?=[,;:]|\s+[(\"“„]?\w|\)\s+\p{Ll})", ""),
    (r"(?<![\w.])\d[\d.]*(?<!\.)\.(?=\s+\w)", "not en"),
    (r"(?<![\w.])(?:\p{L}\.){2,}(?=\s*\S)", ""),
    # Runs of marks, smileys, user names and addresses.
    (r"\.{2,}|[!?]{2,}|([-*=_+~#<>…—`'])\1+|(?<!\S)[:;]-?[()DP](?!\w)", ""),
    (r"(?<!\w)[@#][\p{Latin}_][\p{Latin}\d_]*", ""),
    (r"(?a)(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*", ""),
    (r"(?:https?://|ftp://|\bwww\.)[^\s<>\"“”\p{ea=F}\p{ea=W}]*[\w/=#](?<!\p{ea=W})", ""),
]
_LONG_RUN = regex.compile(rf"(?<!\S)[^\s\p{{ea=W}}\p{{lb=SA}}\p{{Tibetan}}]{{{_LONGEST_RUN + 1},}}")
# Treebanks cut 为 "as" and 于 "at" from the verb before them, as in `成 为` and `位 于`. The two
# verbs that mean "think" stay whole.
_ENDS_IN_LINKING_WORD = regex.compile(r"(?!认为|以为).+[为于]")
_HAN = regex.compile(r"\p{Han}+")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_VISIBLE = regex.compile(r"[^\s\u200b\ufeff\x1c-\x1f]+")


def word_spans(sentence: str, code: str) -> list[Span]:
    """Return the span of each word of one sentence. `code` comes from `language_code`."""
    runs = [run.span() for run in _LONG_RUN.finditer(sentence)]
    # The patterns would take quadratic time on a long run.
    text = _LONG_RUN.sub(lambda run: " " * len(run[0]), sentence)
    cuts = {0, *_icu_cuts(text, code)}
    for start, end in [*_treebank_words(text, code), *runs]:
        cuts.difference_update(range(start, end))
        cuts.update((start, end))
    parts = (_VISIBLE.finditer(sentence, start, end) for start, end in pairwise(sorted(cuts)))
    return [word.span() for part in parts for word in part]


def _icu_cuts(text: str, code: str, start: int = 0) -> list[int]:
    return list(accumulate(map(len, WordBreaker(text, code)), initial=start))


def _treebank_words(text: str, code: str) -> Iterator[Span]:
    if code not in ("ja", "ko") and not _KANA.search(text):
        for run in _HAN.finditer(text):
            yield from _chinese_words(run[0], run.start())
    for pattern in _patterns(code):
        yield from (match.span() for match in pattern.finditer(text))


@cache
def _patterns(code: str) -> list[regex.Pattern[str]]:
    def applies(languages: list[str]) -> bool:
        return not languages or (code in languages) != (languages[0] == "not")

    return [regex.compile(pattern) for pattern, own in _WORD_PATTERNS if applies(own.split())]


def _chinese_words(characters: str, start: int) -> Iterator[Span]:
    """jieba's dictionary is in Simplified characters, so it is shown those."""
    import rjieba

    simplified = _simplifier().convert(characters)
    if len(simplified) != len(characters):
        simplified = characters
    for word, first, end in rjieba.tokenize(simplified, hmm=False):
        if len(word) > _LONGEST_CHINESE_WORD:
            yield from pairwise(_icu_cuts(characters[first:end], "zh", start + first))
        elif _ENDS_IN_LINKING_WORD.fullmatch(word) and rjieba.tag(word)[0][1].startswith("v"):
            yield from pairwise([start + first, start + end - 1, start + end])
        else:
            yield start + first, start + end


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
