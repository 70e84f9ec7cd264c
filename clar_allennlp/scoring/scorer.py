"""The labelled semantic score of CoNLL-2009 (Hajič et al., 2009), as `eval09.pl` computes it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from typing import Any

from clar_allennlp.corpus import Frame
from clar_allennlp.scoring.tally import Tally


class Scorer:
    """
    Sums the score over sentences.

    Predicates are matched by position. Each sense and each argument is one item, so a wrong sense
    leaves its arguments right. A frame without a sense has no sense item.

    # Parameters

    merge : Renames roles on both sides before they are compared.

    # Attributes

    predicates : Counts the predicates by their positions alone.
    senses : Counts them by position and sense, under the official rule: `go.01` equals `run.01`.
    rolesets : Counts them by position and whole sense.
    confusions : How often each (gold role, system role) was met, agreements included. None
        stands for no argument.
    """

    def __init__(self, merge: Mapping[str, str] | None = None) -> None:
        self.merge = dict(merge or {})
        self.predicates = Tally()
        self.senses = Tally()
        self.rolesets = Tally()
        self.confusions: Counter[tuple[str | None, str | None]] = Counter()

    def add(self, gold_frames: Iterable[Frame], system_frames: Iterable[Frame]) -> None:
        """Count one sentence, given its gold frames and the system's."""
        gold, system = list(gold_frames), list(system_frames)
        self.predicates += Tally.of(_positions(gold), _positions(system))
        self.senses += Tally.of(_senses(gold), _senses(system))
        self.rolesets += Tally.of(_rolesets(gold), _rolesets(system))
        gold_roles, system_roles = self._roles(gold), self._roles(system)
        for place in gold_roles.keys() | system_roles.keys():
            wanted, given = gold_roles[place], system_roles[place]
            self.confusions.update((role, role) for role in wanted & given)
            self.confusions.update(zip_longest(sorted(wanted - given), sorted(given - wanted)))

    def update(self, other: "Scorer") -> None:
        """Add the counts of another scorer, such as another process's."""
        self.predicates += other.predicates
        self.senses += other.senses
        self.rolesets += other.rolesets
        self.confusions.update(other.confusions)

    @property
    def labels(self) -> dict[str, Tally]:
        """The tally of each role, starting with the one that is most frequent in the gold data."""
        tallies: dict[str, Tally] = defaultdict(Tally)
        for (gold, system), count in self.confusions.items():
            if gold is not None:
                tallies[gold] += Tally(correct=count if gold == system else 0, gold=count)
            if system is not None:
                tallies[system] += Tally(predicted=count)
        return dict(sorted(tallies.items(), key=lambda item: (-item[1].gold, item[0])))

    @property
    def arguments(self) -> Tally:
        """The tally of all arguments. One is right if its predicate, word and role are."""
        return sum(self.labels.values(), Tally())

    @property
    def semantic(self) -> Tally:
        """The shared task's headline figure: arguments and senses together."""
        return self.arguments + self.senses

    @property
    def totals(self) -> dict[str, Tally]:
        """The five tallies that `clar score` prints, by name."""
        names = ("semantic", "arguments", "senses", "rolesets", "predicates")
        return {name: getattr(self, name) for name in names}

    def as_dict(self) -> dict[str, Any]:
        """Return the totals, and each role under `labels`, as `clar score --json` prints them."""
        totals = {name: tally.as_dict() for name, tally in self.totals.items()}
        return {**totals, "labels": {role: tally.as_dict() for role, tally in self.labels.items()}}

    def _roles(self, frames: list[Frame]) -> defaultdict[tuple[int, int], set[str]]:
        roles = defaultdict(set)
        for frame in frames:
            for argument in frame.arguments:
                role = self.merge.get(argument.role, argument.role)
                roles[frame.predicate, argument.head].add(role)
        return roles


def _positions(frames: list[Frame]) -> set[int]:
    return {frame.predicate for frame in frames}


def _rolesets(frames: list[Frame]) -> set[tuple[int, str]]:
    return {(frame.predicate, frame.sense) for frame in frames if frame.sense}


def _senses(frames: list[Frame]) -> set[tuple[int, str]]:
    return {(position, _official_sense(sense)) for position, sense in _rolesets(frames)}


def _official_sense(sense: str) -> str:
    """With exactly one dot only what follows it counts, and as a number where it is one."""
    if sense.count(".") == 1:
        sense = sense.partition(".")[2]
    return (sense.lstrip("0") or "0") if sense.isdecimal() else sense
