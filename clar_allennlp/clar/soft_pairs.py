"""
Pairs labels softly, by a table that is fitted to the target's few examples.

The table holds T[s, t], the probability of the target label t on an item that the source would
label s. With p(s | x) from the source head, EM maximises Σ log Σₛ p(s | x) T[s, t] over the
target's items (x, t). Unlike a count of the source head's answers, that also learns from its
second guesses, which matters when a label has one or two examples.
"""

from collections.abc import Mapping
from typing import Any

import torch
from allennlp.training import GradientDescentTrainer

from clar_allennlp.clar.heads import Head
from clar_allennlp.clar.matchers import Matcher
from clar_allennlp.clar.observation import Items, observe
from clar_allennlp.clar.pairing import HeadPairing
from clar_allennlp.clar.starts import HeadStart, rows_of_sources

_ROUNDS = 5
_SHARPNESS = 2  # the power on the counts, which keeps chance answers out of a label's origins


def fit_table(
    answers: torch.Tensor, null: int | None, items: Items, fixed: Mapping[int, int]
) -> tuple[torch.Tensor, torch.Tensor]:
    """
    Fits the table, and says which source labels each target label comes from.

    # Parameters

    answers : (items, source labels), the source's probabilities on the target's items.
    null : The source's null label. It pairs with the target's null label, and with no other.
    items : The target's items, with their gold labels.
    fixed : The source label of each target label whose pair is settled.

    # Returns

    The table as (source labels, target labels), and the origins as (target labels, source
    labels), in which each row sums to 1.
    """
    target, answers = items.head, answers.detach().cpu().double()
    totals = items.sum_by_label(torch.ones(len(answers), 1))[0].clamp(min=1)
    has_nulls = null is not None and target.null is not None
    # Each row is smoothed by one item. A source label never met is as likely nothing as something.
    prior = totals.clone()
    if has_nulls:
        prior[target.null] = totals.sum() - totals[target.null]
    prior = (prior / prior.sum()).repeat(answers.size(1), 1)
    if has_nulls:
        prior[null] *= 0.02
        prior[null, target.null] = 1
    table = prior
    for _ in range(_ROUNDS):
        joint = answers * table.T[items.gold.cpu()]
        counts = items.sum_by_label(joint / joint.sum(1, keepdim=True))
        for label, origin in fixed.items():
            counts[:, label] = 0
            counts[origin, label] = totals[label]
        table = (counts + prior) / (counts + prior).sum(1, keepdim=True)
    origins = (counts.T + 1e-9) ** _SHARPNESS
    if has_nulls:
        origins[:, null] = origins[target.null] = 0
        origins[target.null, null] = 1
    return table, origins / origins.sum(1, keepdim=True)


@Matcher.register("soft_table")
class SoftTableMatcher(Matcher):
    """
    Pairs each target label with its main origin in the fitted table. The cost is 1 less that
    origin's share times n / (n + 1), so that a pair is less sure if the label has few examples n.

    The parameters are those of `Matcher`, with defaults that let every label take part, put no
    cap on a source label's pairs, and keep them all.
    """

    def __init__(self, min_frequency: float = 0.0, **kwargs: Any) -> None:
        defaults: dict[str, Any] = {"keep": "all", "targets_per_source": 1_000_000}
        super().__init__(min_frequency=min_frequency, **defaults | kwargs)

    def costs(self, source: Head, target: Head, trainer: GradientDescentTrainer) -> torch.Tensor:
        """Gives the cost of each pair, as (source labels, target labels)."""
        items = observe(target, trainer)
        _, origins = fit_table(source.layer(items.features).softmax(-1), source.null, items, {})
        counts = torch.tensor([target.count(row) for row in range(len(target.labels))])
        return 1 - origins.T * counts / (counts + 1)


@HeadStart.register("soft_rows")
class SoftRows(HeadStart):
    """
    Starts the row of each paired label as the mean of the source rows, weighted by its origins O:

        weights of t = Σₛ O[t, s] · (weights of s)
        bias of t    = Σₛ O[t, s] · (bias of s + log(T[s, t] / O[t, s]))

    The last term divides a source label's probability among the target labels that share it. So
    the target head answers at once as the source head and the table would together, and nothing
    ties its labels to each other afterwards. A pair that the user gave, or that the matcher made
    against the table, is its label's only origin. A label without a pair keeps its row.

    # Parameters

    scale : The factor on the rows. Below 1, the head gives the same answers but is less sure of
        them, so that the target's examples can still teach the layers beneath it.
    """

    def __init__(self, scale: float = 0.3) -> None:
        super().__init__()
        self._scale = scale

    def __call__(self, pairings: list[HeadPairing], trainer: GradientDescentTrainer) -> None:
        """Changes the target head. The labels of several sources count as those of one."""
        first, items = pairings[0].source, observe(pairings[0].target, trainer)
        answers = torch.cat([p.source.layer(items.features).softmax(-1) for p in pairings], dim=1)
        paired: dict[int, int] = {}
        given, offset = set(), 0
        for pairing in pairings:
            source = pairing.source
            paired |= {pair.target: offset + pair.source for pair in reversed(pairing.pairs)}
            given |= {pair.target for pair in pairing.given}
            if offset and source.null is not None and first.null is not None:
                answers[:, first.null] += answers[:, offset + source.null]
                answers[:, offset + source.null] = 0
            offset += len(source.labels)
        answers /= len(pairings)
        main_origins = fit_table(answers, first.null, items, {})[1].argmax(1).tolist()
        fixed = {t: s for t, s in paired.items() if t in given or s != main_origins[t]}
        table, origins = fit_table(answers, first.null, items, fixed)
        rows = origins @ torch.cat(list(rows_of_sources(pairings).values())).cpu().double()
        rows[:, -1] += (origins * (table.T / origins.clamp(min=1e-30)).log()).sum(1)
        target = items.head
        own_rows = target.rows().cpu().double()
        null_row = 0 if target.null is None else rows[target.null]
        for label in [*paired, *([] if target.null is None else [target.null])]:
            # A label with no example will learn nothing, so it keeps its whole lead over the null.
            lead = self._scale if target.count(label) else 1
            own_rows[label] = self._scale * null_row + lead * (rows[label] - null_row)
        target.set_rows(own_rows)
