"""
How well shifted files and stray pairs are found in Parallel UD, and how many real pairs it costs.

    python benchmarks/alignment_mismatches.py
"""

import numpy
from common import MBERT, XLMR, pud
from tabulate import tabulate

from clar_allennlp.alignment.mismatches import (
    compare_with_neighbours,
    shifted_stretches,
    unlike_pairs,
)
from clar_allennlp.corpus import read_corpus
from clar_allennlp.inference.word_linker import WordLinker

LANGUAGE_PAIRS = [("en", "de"), ("en", "es"), ("en", "fi"), ("en", "zh"), ("fi", "zh")]
SIZE, FILE_SIZE = 500, 50
# Each short file is a slice of the treebank: the numbers of its sentences.
FILES = [numpy.arange(start, start + FILE_SIZE) for start in range(0, SIZE - FILE_SIZE, 25)]


def refusals(find):
    """`find(sources, targets)` gives the stretches among the sentences with those numbers."""
    in_step = sum(bool(find(own, own)) for own in [*FILES, numpy.arange(SIZE)])
    cells = [f"{in_step}/{len(FILES) + 1}"]
    for start in 0, 25, 40:
        results = [find(own, own + (numpy.arange(FILE_SIZE) >= start)) for own in FILES]
        errors = [abs(stretches[0].start - start) for stretches in results if stretches]
        cells.append(f"{len(errors)}/{len(FILES)}, within {max(errors, default=0)}")
    return cells


def by_lengths(source, target):
    lengths = [numpy.array([sum(map(len, words)) for words in side]) for side in (source, target)]
    return refusals(lambda i, j: shifted_stretches(lengths[0][i], lengths[1][j]))


def by_vectors(source, target):
    def check(i, j):
        sides = [source[k] for k in i], [target[k] for k in j]
        return unlike_pairs(numpy.array(compare_with_neighbours(*sides)))

    every, partners = numpy.arange(SIZE), numpy.arange(SIZE)
    strays = every[5::10]
    partners[strays] = numpy.roll(strays, 1)  # each gets the translation of the tenth before it
    return [
        *refusals(lambda i, j: check(i, j)[1]),
        f"{check(every, every)[0].sum()}/{SIZE}",
        f"{check(every, partners)[0][strays].sum()}/{len(strays)}",
    ]


if __name__ == "__main__":
    languages = {language for both in LANGUAGE_PAIRS for language in both}
    texts = {name: [s.words for s in read_corpus(pud(name))] for name in languages}
    rows = [["lengths", f"{a}-{b}", *by_lengths(texts[a], texts[b])] for a, b in LANGUAGE_PAIRS]
    for encoder in MBERT, XLMR:
        encode = WordLinker.load(encoder).vectors
        vectors = {name: encode(text) for name, text in texts.items()}
        rows += [
            [encoder, f"{a}-{b}", *by_vectors(vectors[a], vectors[b])] for a, b in LANGUAGE_PAIRS
        ]
    headers = ["evidence", "languages", "refused in step", "shifted from 1", "from 26", "from 41"]
    print(tabulate(rows, [*headers, "real pairs skipped", "strays skipped"], "github"))
