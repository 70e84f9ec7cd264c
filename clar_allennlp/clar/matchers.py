"""Step 1 of CLAR: decide which labels of two heads mean the same."""

from typing import Any, NamedTuple, Optional, Union

import numpy
import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from allennlp.training import GradientDescentTrainer

from clar_allennlp.alignment.tables import LabelTable
from clar_allennlp.clar.assignment import solve_assignment
from clar_allennlp.clar.heads import Head
from clar_allennlp.clar.observation import observe
from clar_allennlp.compat.distributed import from_every_process


class Pair(NamedTuple):
    source: int
    target: int
    cost: float


class Matcher(Registrable):
    """
    Solves the integer program in full on a subclass's `costs`, then keeps the closest pairs.

    # Parameters

    keep : The paper's K: a number, "half" or "all".
    min_frequency : Only labels with more than this share of the non-null occurrences take part.
    targets_per_source : The paper's M. Above 1, matching is many-to-one.
    sources_per_target : Above 1, matching is one-to-many.
    max_cost : Pairs that cost more are dropped.
    """

    default_implementation = "weights"

    def __init__(
        self,
        keep: Union[int, str] = "half",
        min_frequency: float = 0.01,
        targets_per_source: int = 1,
        sources_per_target: int = 1,
        max_cost: Optional[float] = None,
    ) -> None:
        if keep not in ("half", "all") and not (isinstance(keep, int) and keep >= 0):
            raise ConfigurationError(f'`keep` is a number of pairs, "half" or "all", not {keep!r}.')
        if min(targets_per_source, sources_per_target) < 1:
            raise ConfigurationError("`targets_per_source` and `sources_per_target` start at 1.")
        self.keep = keep
        self.min_frequency = min_frequency
        self._caps = targets_per_source, sources_per_target
        self._max_cost = numpy.inf if max_cost is None else max_cost

    def check(self, source: Head, target: Head) -> None:
        """Raises before training what would otherwise fail after the warm-up."""
        for head in source, target:
            head.frequent(self.min_frequency)

    def costs(self, source: Head, target: Head, trainer: GradientDescentTrainer) -> torch.Tensor:
        """(source labels, target labels). Every process of a distributed run calls this."""
        raise NotImplementedError

    def match(self, source: Head, target: Head, trainer: GradientDescentTrainer) -> list[Pair]:
        rows = source.frequent(self.min_frequency)
        columns = target.frequent(self.min_frequency)
        costs = self.costs(source, target, trainer).detach().cpu().numpy()[numpy.ix_(rows, columns)]
        pairs = [
            Pair(rows[i], columns[j], float(costs[i, j]))
            for i, j in solve_assignment(costs, *self._caps)
        ]
        shares = {"half": max(len(pairs) // 2, 1), "all": len(pairs)}
        kept = self.keep if isinstance(self.keep, int) else shares[self.keep]
        return [pair for pair in pairs[:kept] if pair.cost <= self._max_cost]


@Matcher.register("weights")
class WeightMatcher(Matcher):
    """The paper's cost: the squared distance between two labels' rows in the last layer."""

    def costs(self, source: Head, target: Head, trainer: GradientDescentTrainer) -> torch.Tensor:
        return torch.cdist(source.layer.weight.double(), target.layer.weight.double()) ** 2


@Matcher.register("behaviour")
class BehaviourMatcher(Matcher):
    """
    Runs the source head on the items that have a target label in training. Two labels are close
    if the source label's probability is high on just the items with the target label.

    The cost is 1 less the mean of two measures of that. Correlation keeps frequent source labels
    from winning every pair. Overlap lets several target labels share one source label.
    """

    def costs(self, source: Head, target: Head, trainer: GradientDescentTrainer) -> torch.Tensor:
        own = torch.zeros(2, len(source.labels), len(target.labels), dtype=torch.double)
        for features, gold in observe(target, trainer):
            logits = source.layer(features).detach().double().cpu()
            if source.null is not None:
                logits[:, source.null] = -torch.inf
            probabilities = logits.softmax(-1).T
            own.index_add_(2, gold.cpu(), torch.stack([probabilities, probabilities**2]))
        if target.null is not None:
            own[..., target.null] = 0
        table, squares = torch.stack(from_every_process(own)).sum(0)
        if not table.any():
            raise ConfigurationError(f"CLAR: no cross-entropy loss reaches the head {target.name}.")
        by_source, by_target, items = table.sum(1, True), table.sum(0, True), table.sum()
        variances = (squares.sum(1, True) - by_source**2 / items) * (
            by_target - by_target**2 / items
        )
        correlation = (table - by_source * by_target / items) / variances.clamp(min=1e-12).sqrt()
        return 1 - (correlation + _overlap(table)) / 2


@Matcher.register("alignment")
class AlignmentMatcher(Matcher):
    """
    Two labels are close if parallel text aligns them to each other, and seldom to others.

    # Parameters

    path : A table of counts from `clar align --table`, with the source's labels on its rows.
    """

    def __init__(self, path: str, encoding: str = "utf-8", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._path = path
        self._table = LabelTable.read(path, encoding)

    def check(self, source: Head, target: Head) -> None:
        super().check(source, target)
        if not self._counts(source, target).any():
            raise ConfigurationError(
                f"CLAR: {self._path} counts no pair of these heads' labels. Its rows must be "
                f"those of {source.name}, and its columns those of {target.name}."
            )

    def _counts(self, source: Head, target: Head) -> torch.Tensor:
        rows, columns, counts = self._table
        cells = {(rows[i], columns[j]): count for (i, j), count in numpy.ndenumerate(counts)}
        table = [[cells.get((s, t), 0) for t in target.labels] for s in source.labels]
        return torch.tensor(table, dtype=torch.double)

    def costs(self, source: Head, target: Head, trainer: GradientDescentTrainer) -> torch.Tensor:
        return 1 - _overlap(self._counts(source, target))

    def match(self, source: Head, target: Head, trainer: GradientDescentTrainer) -> list[Pair]:
        """The integer program also pairs labels that were never aligned, and those are dropped."""
        return [pair for pair in super().match(source, target, trainer) if pair.cost < 1]


def _overlap(table: torch.Tensor) -> torch.Tensor:
    """The geometric mean of each cell's share of its row, and of its column."""
    return table / (table.sum(1, True) * table.sum(0, True)).clamp(min=1e-12).sqrt()
