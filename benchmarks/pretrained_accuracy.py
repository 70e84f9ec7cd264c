"""
Scores an English model on English dev, and by the roles' names on languages that it never saw.

    python benchmarks/pretrained_accuracy.py [ARCHIVE]
"""

import re
import sys
from dataclasses import replace

from common import sentences
from inputs import INPUTS, score
from tabulate import tabulate

import clar_allennlp as clar
from clar_allennlp.scoring import Tally


def as_text(sentence, language):
    """Joins the words as they would be written, and gives each character's word."""
    text, owners = "", []
    for index, word in enumerate(sentence.words):
        closes = re.fullmatch(r"[,.;:!?)]+|n't|'(s|m|d|ll|re|ve)", word)
        piece = ("" if language == "zh" or not text or closes or text[-1] == "(" else " ") + word
        text, owners = text + piece, owners + [index] * len(piece)
    return text, owners


def predicates_in_text(labeller, corpus, language):
    """A found predicate is right if it starts inside a gold one."""
    texts = [as_text(sentence, language) for sentence in corpus]
    answers = labeller.label([text for text, _ in texts], language)
    tally = Tally()
    for sentence, (_, owners), answer in zip(corpus, texts, answers, strict=True):
        found = [owners[answer["offsets"][frame["predicate"]][0]] for frame in answer["frames"]]
        gold = {frame.predicate for frame in sentence.frames}
        tally += Tally(len(gold.intersection(found)), len(found), len(gold))
    return rates(tally)


def rates(tally):
    return [100 * tally.precision, 100 * tally.recall, 100 * tally.f1]


if __name__ == "__main__":
    labeller = clar.load(sys.argv[1] if len(sys.argv) > 1 else "pretrained")
    roles, predicates = [], []
    for language in "en", "fi", "de", "zh":
        corpus = sentences(language)
        with labeller.engine.word_vectors.remembering():
            scores = [
                score(corpus, labeller.label(map(show, corpus), language), language != "en")
                for show in INPUTS.values()
            ]
            roles.append([f"{language}, arguments", *(100 * s.arguments.f1 for s in scores)])
            if language == "en":
                roles.append(["en, semantic", *(100 * s.semantic.f1 for s in scores)])
                bare = score(corpus, labeller.label(sentence.words for sentence in corpus))
                print(f"en, semantic F1 with no predicates or lemmas: {100 * bare.semantic.f1:.1f}")
            unmarked = (replace(s, frames=[], annotated=False) for s in corpus)
            in_treebank = score(corpus, labeller.label(unmarked, language)).predicates
            in_text = predicates_in_text(labeller, corpus, language)
            predicates.append([language, *in_text, *rates(in_treebank)])
    print(tabulate(roles, ["F1", *INPUTS], "github", floatfmt=".1f"), end="\n\n")
    headers = [
        f"{where}: {rate}" for where in ("raw text", "treebank") for rate in ("P", "R", "F1")
    ]
    print(tabulate(predicates, ["predicates", *headers], "github", floatfmt=".1f"))
