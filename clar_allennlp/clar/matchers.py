"""Step 1 of CLAR: decide which labels of two heads mean the same."""

from collections import Counter
from collections.abc import Sequence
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


class Pair(NamedTuple):
    """The rows of a source label and a target label that mean the same, and the matcher's cost."""

    source: int
    target: int
    cost: float


class Matcher(Registrable):
    """
    Pairs the labels of two heads. It solves the paper's integer program in full on the `costs`
    that a subclass gives, and then keeps the closest pairs.

    # Parameters

    keep : How many pairs to keep, the paper's K: a number, "half" or "all".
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
        """
        Says how unlike each source label is to each target label, in a tensor of shape
        (source labels, target labels). Every process of a distributed run calls this.
        """
        raise NotImplementedError

    def match(
        self,
        source: Head,
        target: Head,
        trainer: GradientDescentTrainer,
        taken: Sequence[tuple[int | None, int]] = (),
    ) -> list[Pair]:
        """
        Pairs the frequent labels of two heads.

        # Parameters

        taken : The (source, target) rows of the user's own pairs. Their target labels are left
            out, and they count towards their source labels' caps. The source's row is None
            where the pair is with another source head.

        # Returns

        The pairs, closest first, without those that were taken.
        """
        uses, settled = Counter(row for row, _ in taken), {row for _, row in taken}
        rows = source.frequent(self.min_frequency)
        columns = [row for row in target.frequent(self.min_frequency) if row not in settled]
        if not columns:
            return []
        costs = self.costs(source, target, trainer).detach().cpu().numpy()[numpy.ix_(rows, columns)]
        targets_per_source, sources_per_target = self._caps
        room = [max(targets_per_source - uses[row], 0) for row in rows]
        pairs = [
            Pair(rows[i], columns[j], float(costs[i, j]))
            for i, j in solve_assignment(costs, room, sources_per_target)
        ]
        shares = {"half": max(len(pairs) // 2, 1), "all": len(pairs)}
        kept = self.keep if isinstance(self.keep, int) else shares[self.keep]
        return [pair for pair in pairs[:kept] if pair.cost <= self._max_cost]


@Matcher.register("weights")
class WeightMatcher(Matcher):
    """Uses the paper's cost, the squared distance between two labels' rows in the last layer."""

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
        items = observe(target, trainer)
        logits = source.layer(items.features).detach().double()
        if source.null is not None:
            logits[:, source.null] = -torch.inf
        table, squares = (items.sum_by_label(logits.softmax(-1) ** power) for power in (1, 2))
        if target.null is not None:
            table[:, target.null] = squares[:, target.null] = 0
        _require_items(table, target)
        by_source, by_target, total = table.sum(1, True), table.sum(0, True), table.sum()
        variances = (squares.sum(1, True) - by_source**2 / total) * (
            by_target - by_target**2 / total
        )
        correlation = (table - by_source * by_target / total) / variances.clamp(min=1e-12).sqrt()
        return 1 - (correlation + _overlap(table)) / 2


@Matcher.register("votes")
class VoteMatcher(Matcher):
    """
    Pairs each target label with the label that the source head gives most of its items. It suits
    a target whose labels subdivide the source's, since a rare label in a large group costs no
    more than a frequent one.

    The cost is 1 - votes / (items + 1), so a pair that rests on few items is less sure. The
    parameters are those of `Matcher`, with defaults that let every label take part, put no cap on
    a source label's pairs, and keep the pairs that have about half of the votes or more.
    """

    def __init__(
        self,
        keep: Union[int, str] = "all",
        min_frequency: float = 0.0,
        targets_per_source: int = 1_000_000,
        sources_per_target: int = 1,
        max_cost: Optional[float] = 0.6,
    ) -> None:
        super().__init__(keep, min_frequency, targets_per_source, sources_per_target, max_cost)

    def costs(self, source: Head, target: Head, trainer: GradientDescentTrainer) -> torch.Tensor:
        votes = observe(target, trainer).answers_of(source)
        _require_items(votes, target)
        return 1 - votes / (votes.sum(0) + 1)


@Matcher.register("alignment")
class AlignmentMatcher(Matcher):
    """
    Two labels are close if parallel text aligns them to each other, and seldom to others.

    # Parameters

    path : A table of counts from `clar align --table`, with the source's labels on its rows.
    encoding : The table's encoding. The other parameters are those of `Matcher`.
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

    def match(self, *args: Any, **kwargs: Any) -> list[Pair]:
        """The integer program also pairs labels that were never aligned, and those are dropped."""
        return [pair for pair in super().match(*args, **kwargs) if pair.cost < 1]


def _require_items(table: torch.Tensor, target: Head) -> None:
    if not table.any():
        raise ConfigurationError(f"CLAR: no cross-entropy loss reaches the head {target.name}.")


def _overlap(table: torch.Tensor) -> torch.Tensor:
    """Computes the geometric mean of each cell's share of its row, and of its column."""
    return table / (table.sum(1, True) * table.sum(0, True)).clamp(min=1e-12).sqrt()
