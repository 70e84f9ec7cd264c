"""
Scores the splitting of raw text on the `# text` lines of treebanks, beside single libraries.

    python benchmarks/segmentation.py

A word or sentence is right if it covers the same characters as a gold one. A token that the
treebank splits without a cut in the text, such as `zum`, counts as one word.
"""

import textwrap
from functools import cache
from itertools import accumulate, pairwise

import conllu
import rjieba
import sentencex
import spacy
from common import CORPORA, pud, sentences
from icu4py.breakers import SentenceBreaker, WordBreaker
from more_itertools import chunked
from tabulate import tabulate
from xopen import xopen

from clar_allennlp.text.requests import parse_requests
from clar_allennlp.text.segmentation import word_offsets

FORMATS = CORPORA.parent / "formats"
TREEBANKS = {
    f"PUD {language}": (language, pud(language)) for language in ["en", "de", "es", "fi", "zh"]
}
TREEBANKS["EWT dev"] = ("en", FORMATS / "en_ewt-up-dev.conllu.gz")
TREEBANKS["GSD dev"] = ("de", FORMATS / "de_gsd-ud-dev.conllu.gz")
PARAGRAPH = 5  # sentences


def read_treebank(path):
    """Each sentence's text and words."""
    with xopen(path) as file:
        for sentence in conllu.parse_incr(file, fields=["id", "form"]):
            forms = {token["id"]: token["form"] for token in sentence}
            for key in [key for key in forms if isinstance(key, tuple)]:
                inside = range(key[0], key[2] + 1)
                if key[1] == "." or forms[key] == "".join(forms[i] for i in inside):
                    del forms[key]
                else:
                    forms = {other: form for other, form in forms.items() if other not in inside}
            text, words = sentence.metadata["text"], list(forms.values())
            if "".join(text.split()) == "".join("".join(words).split()):
                yield text, words


def spans(parts):
    sizes = filter(None, (len("".join(part.split())) for part in parts))
    return list(pairwise(accumulate(sizes, initial=0)))


def f1(gold, system):
    gold, system = set(spans(gold)), set(spans(system))
    return 200 * len(gold & system) / (len(gold) + len(system))


@cache
def blank_spacy(language):
    pipeline = spacy.blank(language)
    pipeline.add_pipe("sentencizer")
    return pipeline


def our_sentences(text, language):
    lines = enumerate(text.split("\n"), 1)
    return [" ".join(r.sentence.words) for r in parse_requests("-", lines, language, "text")]


def our_words(text, language):
    return [text[start:end] for start, end in word_offsets(text, language)]


def spacy_words(text, language):
    return rjieba.cut(text) if language == "zh" else [t.text for t in blank_spacy(language)(text)]


SENTENCE_SPLITTERS = {
    "spaCy's rules": lambda text, language: [s.text for s in blank_spacy(language)(text).sents],
    "ICU": lambda text, language: list(SentenceBreaker(text, language)),
    "sentencex": lambda text, language: sentencex.segment(language, text),
    "ours": our_sentences,
}
WORD_SPLITTERS = {
    "spaCy's rules; jieba": spacy_words,
    "ICU": lambda text, language: list(WordBreaker(text, language)),
    "ours": our_words,
}


def scores(language, path):
    texts, words = zip(*read_treebank(path), strict=True)
    paragraphs = [("" if language == "zh" else " ").join(p) for p in chunked(texts, PARAGRAPH)]
    for name, split in SENTENCE_SPLITTERS.items():
        yield f"sentences: {name}", f1(texts, [s for p in paragraphs for s in split(p, language)])
    width = 36 if language == "zh" else 72
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    yield "sentences: ours, wrapped", f1(texts, our_sentences(wrapped, language))
    yield "sentences: ours, one a line", f1(texts, our_sentences("\n".join(texts), language))
    gold = [word for sentence in words for word in sentence]
    for name, split in WORD_SPLITTERS.items():
        yield f"words: {name}", f1(gold, [word for text in texts for word in split(text, language)])


def missed_predicates(split, corpus):
    """The percentage of gold predicates that are not a word."""
    missed = []
    for sentence in corpus:
        found, gold = spans(split("".join(sentence.words), "zh")), spans(sentence.words)
        missed += [gold[frame.predicate] not in found for frame in sentence.frames]
    return 100 * sum(missed) / len(missed)


if __name__ == "__main__":
    columns = [dict(scores(*treebank)) for treebank in TREEBANKS.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print(tabulate(rows, ["F1", *TREEBANKS], "github", floatfmt=".1f"))
    for part in ("dev", "train"):
        for name, split in WORD_SPLITTERS.items():
            share = missed_predicates(split, sentences("zh", split=part))
            print(f"Traditional Chinese {part}, {name}: {share:.1f}% of predicates are no word")
