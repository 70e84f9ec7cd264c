"""
Scores `clar label` on the dev set of each of an archive's languages, from less and less input.

    python benchmarks/labelling_accuracy.py ARCHIVE [LANGUAGE ...]
"""

import re
import sys
from collections import Counter

from common import sentences
from inputs import INPUTS
from tabulate import tabulate

from clar_allennlp.corpus import Argument, Frame, sentence_from_json
from clar_allennlp.decoding.spans import add_spans
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.scoring import Scorer

ROWS = []


def score(name, gold, system):
    scorer = Scorer()
    for sentence, frames in zip(gold, system, strict=True):
        scorer.add(sentence.frames, frames)
    ROWS.append([name, *(100 * tally.f1 for tally in scorer.totals.values())])


def label(labeller, language, inputs):
    return [sentence_from_json(answer).frames for answer in labeller.label(inputs, language)]


def rolesets_by_novelty(language, gold, system):
    seen = {
        s.lemmas[f.predicate].lower() for s in sentences(language, split="train") for f in s.frames
    }
    counts = Counter()
    for sentence, frames in zip(gold, system, strict=True):
        found = {frame.predicate: frame.sense for frame in frames}
        for frame in sentence.frames:
            if frame.predicate in found:
                kind = "seen" if sentence.lemmas[frame.predicate].lower() in seen else "unseen"
                counts[kind, found[frame.predicate] == frame.sense] += 1
    for kind in ("seen", "unseen"):
        total = counts[kind, True] + counts[kind, False]
        share = counts[kind, True] / total
        print(f"{language}, words alone, {kind} lemmas: {share:.1%} of {total} rolesets are right")


def from_ordinary_spanish(labeller, sentence):
    """Drops empty subjects and splits joined names; then maps positions back, by characters."""
    text, owners = "", []
    for index, word in enumerate(sentence.words):
        if word != "_":
            glued = not text or re.fullmatch(r"[,.;:!?)]", word) or text[-1] in "(¿¡"
            piece = ("" if glued else " ") + word.replace("_", " ")
            text, owners = text + piece, owners + [index] * len(piece)

    def frames(answer):
        at = [owners[start] for start, _ in answer["offsets"]]
        return [
            Frame(
                at[f["predicate"]],
                f["sense"],
                [Argument(a["role"], at[a["head"]]) for a in f["arguments"]],
            )
            for f in answer["frames"]
        ]

    return text, frames


def span_accuracy(gold, system):
    """Of the arguments found from words alone, how many have the span that the gold tree gives."""
    counts = Counter()
    for sentence, frames in zip(gold, system, strict=True):
        guessed = [argument.span for frame in frames for argument in frame.arguments]
        add_spans(sentence.words, sentence.heads, frames)
        true = [argument.span for frame in frames for argument in frame.arguments]
        counts.update(one == other for one, other in zip(guessed, true, strict=True))
    return counts[True] / counts.total()


def score_language(labeller, fast, language):
    corpus = sentences(language)
    for name in "trees", "a tenth changed", "words":
        found = label(labeller, language, map(INPUTS[name], corpus))
        score(f"{language}: predicates and lemmas, {name}", corpus, found)
    found = label(fast, language, map(INPUTS["words"], corpus))
    score(f"{language}: the same, --fast", corpus, found)
    found = label(labeller, language, (sentence.words for sentence in corpus))
    score(f"{language}: no predicates or lemmas", corpus, found)
    if language in ("en", "es"):  # of which the archive has seen all the training sentences
        rolesets_by_novelty(language, corpus, found)
        print(f"{language}: {span_accuracy(corpus, found):.1%} of spans equal the gold tree's")
    if language == "es":
        texts, converters = zip(*(from_ordinary_spanish(labeller, s) for s in corpus), strict=True)
        answers = zip(converters, labeller.label(texts, "es"), strict=True)
        score("es: ordinary text", corpus, [convert(answer) for convert, answer in answers])


if __name__ == "__main__":
    labeller, fast = Labeller.load(sys.argv[1]), Labeller.load(sys.argv[1], fast=True)
    for language in sys.argv[2:] or labeller.languages:
        with labeller.engine.word_vectors.remembering():
            score_language(labeller, fast, language)
    print(tabulate(ROWS, ["F1", *Scorer().totals], "github", floatfmt=".2f"))
