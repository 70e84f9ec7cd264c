"""
Scores `clar label` on the English and Spanish dev sets, from less and less input.

    python benchmarks/labelling_accuracy.py runs/en_es/model.tar.gz
"""

import re
import sys
from collections import Counter

from common import sentences
from tabulate import tabulate

from clar_allennlp.corpus import Argument, Frame, sentence_from_json, sentence_to_json
from clar_allennlp.decoding.spans import add_spans
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.scoring import Scorer

ROWS = []


def score(name, gold, system):
    scorer = Scorer()
    for sentence, frames in zip(gold, system, strict=True):
        scorer.add(sentence.frames, frames)
    ROWS.append([name, *(100 * tally.f1 for tally in scorer.totals.values())])


def label(labeller, language, corpus, *keys):
    records = []
    for sentence in corpus:
        record = sentence_to_json(sentence) | {"predicates": [f.predicate for f in sentence.frames]}
        records.append({key: record.get(key) for key in ("words", *keys)})
    return [sentence_from_json(answer).frames for answer in labeller.label(records, language)]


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


if __name__ == "__main__":
    labeller, fast = Labeller.load(sys.argv[1]), Labeller.load(sys.argv[1], fast=True)
    english, spanish = sentences("en"), sentences("es", 400)
    for language, corpus in (("en", english), ("es", spanish)):
        given = corpus, "predicates", "lemmas"
        score(f"{language}: predicates and lemmas", corpus, label(labeller, language, *given))
        score(f"{language}: the same, --fast", corpus, label(fast, language, *given))
        found = label(labeller, language, corpus)
        score(f"{language}: words alone", corpus, found)
        rolesets_by_novelty(language, corpus, found)
        print(f"{language}: {span_accuracy(corpus, found):.1%} of spans equal the gold tree's")
    texts, converters = zip(*(from_ordinary_spanish(labeller, s) for s in spanish), strict=True)
    answers = labeller.label(texts, "es")
    score("es: ordinary text", spanish, [to(a) for to, a in zip(converters, answers, strict=True)])
    print(tabulate(ROWS, ["F1", *Scorer().totals], "github", floatfmt=".2f"))
