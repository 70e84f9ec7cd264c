"""Ways to give a target head a start from the source heads, once the labels are paired."""

import math
from collections import Counter

import torch
from allennlp.common import Registrable
from allennlp.training import GradientDescentTrainer

from clar_allennlp.clar.heads import Head
from clar_allennlp.clar.pairing import HeadPairing


class HeadStart(Registrable):
    """Sets a target head's weights from its pairs, just after matching."""

    def __call__(self, pairings: list[HeadPairing], trainer: GradientDescentTrainer) -> None:
        """
        Changes the target head in place, after the first matching. It runs without gradients, in
        every process, and must leave the same weights in all of them.

        # Parameters

        pairings : One target with each of its sources.
        trainer : What `observe` needs.
        """
        raise NotImplementedError

    def again(self, pairings: list[HeadPairing], trainer: GradientDescentTrainer) -> None:
        """Runs after each later matching. By default, the head keeps what it has learnt since."""


def rows_of_sources(pairings: list[HeadPairing]) -> dict[Head, torch.Tensor]:
    """
    Gives each source's rows with the bias as a last column, in shape (labels, width + 1).

    Adding one vector to all of a head's rows changes none of its answers, so the rows of two heads
    can't be mixed as they are. The later sources are shifted until their null rows, or else their
    mean rows, meet the first source's.
    """
    heads = [pairing.source for pairing in pairings]
    rows = [head.rows() for head in heads]
    by_null = all(head.null is not None for head in heads)
    anchors = [
        own[[head.null] if by_null else head.in_use()].mean(0)
        for head, own in zip(heads, rows, strict=True)
    ]
    shifted = (own + (anchors[0] - anchor) for own, anchor in zip(rows, anchors, strict=True))
    return dict(zip(heads, shifted, strict=True))


def paired_rows(pairings: list[HeadPairing]) -> dict[int, torch.Tensor]:
    """
    Gives each paired target label the row of its closest source label, and the null label the
    source's null row, in the layout of `rows_of_sources`. Labels that share a source label divide
    its probability by their counts, and one with no example counts as if it had one.
    """
    source, target, rows = pairings[0].source, pairings[0].target, rows_of_sources(pairings)
    origins = {
        pair.target: (pairing.source, pair.source)
        for pairing in pairings
        for pair in reversed(pairing.pairs)  # the closest stays
    }
    counts = {label: max(target.count(label), 1) for label in origins}
    sharing = Counter[tuple[Head, int]]()
    for label, origin in origins.items():
        sharing[origin] += counts[label]
    result = {}
    for label, (head, row) in origins.items():
        result[label] = rows[head][row].clone()
        result[label][-1] += math.log(counts[label] / sharing[head, row])
    if target.null is not None and source.null is not None:
        result[target.null] = rows[source][source.null]
    return result


@HeadStart.register("paired_rows")
class PairedRows(HeadStart):
    """
    Overwrites the target head with the source's rows. A paired label, and the null label, take the
    row of their source label. Any other takes a typical row, with a handicap.

    The target head then does at once what the source head can, so that its first gradients don't
    undo the encoder's training. Labels that share a source label start alike but for their bias.
    """

    _UNPAIRED_HANDICAP = 1.0

    def __call__(self, pairings: list[HeadPairing], trainer: GradientDescentTrainer) -> None:
        source, target = pairings[0].source, pairings[0].target
        typical = source.rows()[source.frequent(0.01)].mean(0)
        typical[-1] -= self._UNPAIRED_HANDICAP
        rows = paired_rows(pairings)
        target.set_rows(torch.stack([rows.get(row, typical) for row in range(len(target.labels))]))
