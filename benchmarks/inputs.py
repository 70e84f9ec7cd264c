"""Gives a labeller more or less of a gold sentence, and scores its answers."""

import random
import re
from dataclasses import replace

from clar_allennlp.corpus import Frame, sentence_from_json
from clar_allennlp.corpus.trees import find_cycle
from clar_allennlp.scoring import Scorer

_NO_SYNTAX = dict.fromkeys(
    prefix + name
    for prefix in ("", "predicted_")
    for name in ("pos", "features", "heads", "relations")
)


def with_trees(sentence):
    """Keeps the predicates' places, the lemmas, and the tree with its tags and features."""
    return replace(sentence, frames=[Frame(frame.predicate) for frame in sentence.frames])


def from_words(sentence):
    """Keeps the predicates' places and the lemmas."""
    return replace(with_trees(sentence), **_NO_SYNTAX)


def with_wrong_tenth(sentence):
    """Changes each parent, and apart from that each relation, with a chance of a tenth."""
    draw, size = random.Random(" ".join(sentence.words)), len(sentence.words)
    parents, relations = list(sentence.heads), list(sentence.relations)
    for word in range(size):
        if draw.random() < 0.1:
            for other in draw.sample(range(size), size):
                changed = [*parents[:word], other, *parents[word + 1 :]]
                if other != parents[word] and find_cycle(changed) is None:
                    parents = changed
                    break
        others = [name for name in sentence.relations if name != relations[word]]
        if draw.random() < 0.1 and others:
            relations[word] = draw.choice(others)
    return replace(with_trees(sentence), predicted_heads=parents, predicted_relations=relations)


def in_another_scheme(sentence):
    """Gives the relations and the tags names that no model has seen."""
    relations, tags = ([f"x-{name}" for name in own] for own in (sentence.relations, sentence.pos))
    return replace(
        with_trees(sentence),
        predicted_relations=relations,
        predicted_pos=tags,
        predicted_features=None,
    )


INPUTS = {
    "words": from_words,
    "trees": with_trees,
    "a tenth changed": with_wrong_tenth,
    "unknown scheme": in_another_scheme,
}


def english_name(role):
    """Turns `A0` and `PBArg_0` into `ARG0`, and `AM-TMP` and `PBArgM_tmp` into `ARGM-TMP`."""
    return re.sub(r"(PBArg_?|\bA(?=[\dM]))", "ARG", role).replace("_", "-").upper()


def score(gold, answers, by_name=False):
    """Scores a labeller's answers. `by_name` compares another language's roles with English."""
    roles = {argument.role for s in gold for frame in s.frames for argument in frame.arguments}
    scorer = Scorer({role: english_name(role) for role in roles} if by_name else None)
    for sentence, answer in zip(gold, answers, strict=True):
        scorer.add(sentence.frames, sentence_from_json(answer).frames)
    return scorer
