"""Chooses each frame's arguments from the role logits of its words."""

import numpy

from clar_allennlp.corpus import Argument
from clar_allennlp.corpus.sentence import ROLE_JOINER
from clar_allennlp.decoding.label_set import NULL_ROLE, LabelSet
from clar_allennlp.decoding.probabilities import softmax

_CANDIDATES = 3  # for each word; an untrained head would offer nearly every role


def choose_arguments(
    labels: LabelSet, logits: numpy.ndarray, lengths: numpy.ndarray
) -> list[list[Argument]]:
    """
    Takes arguments from the likeliest down. A word gets one label. A role in
    `labels.single_roles` goes to one word, and a word that loses it may take its next best role.

    # Parameters

    logits : (frames, words, roles), as the role head gives them.
    lengths : (frames,), the number of words in each frame's sentence.

    # Returns

    Each frame's arguments in the order of their words, with their probabilities as scores.
    """
    null = labels.roles.index(NULL_ROLE)
    possible = logits + labels.recall_bias > logits[..., null, None]
    possible[..., null] = False
    in_sentence = numpy.arange(logits.shape[1]) < lengths[:, None]
    frames, words = (possible.any(-1) & in_sentence).nonzero()
    logits = logits[frames, words]  # from here on, only the few words that may be arguments
    lowest = numpy.sort(logits)[:, -_CANDIDATES:][:, :1]
    cells, roles = (possible[frames, words] & (logits >= lowest)).nonzero()
    scores = softmax(logits)[cells, roles]
    order = numpy.argsort(-scores, kind="stable")
    candidates = (column[order].tolist() for column in (frames[cells], words[cells], roles, scores))

    chosen: dict[tuple[int, int], tuple[int, float]] = {}
    used_up: set[tuple[int, int]] = set()
    for frame, word, role, score in zip(*candidates, strict=True):
        if (frame, word) not in chosen and (frame, role) not in used_up:
            chosen[frame, word] = role, score
            if role in labels.single_roles:
                used_up.add((frame, role))
    arguments: list[list[Argument]] = [[] for _ in lengths]
    for (frame, word), (role, score) in sorted(chosen.items()):
        for name in labels.roles[role].split(ROLE_JOINER):
            arguments[frame].append(Argument(name, word, score=round(score, 4)))
    return arguments
