"""How often predicates and arguments were aligned."""

from collections import Counter
from dataclasses import dataclass, field
from sys import intern


@dataclass
class Counts:
    """
    The tables from which a model's probabilities are estimated.

    In each key, the source's name comes before the target's.
    """

    predicates: Counter[tuple[str, ...]] = field(default_factory=Counter)  # two lemmas
    arguments: Counter[tuple[str, ...]] = field(default_factory=Counter)  # two lemmas, two roles
    kinds: Counter[tuple[str, ...]] = field(default_factory=Counter)  # such as ("V", "N")

    def add(self, other: "Counts") -> None:
        """Adds the counts of `other` to these."""
        for name, own in vars(self).items():
            for key, count in getattr(other, name).items():
                # Another process sends its own copy of each string.
                own[key if key in own else tuple(map(intern, key))] += count

    def roles(self) -> Counter[tuple[str, str]]:
        """Sums the counts of each two aligned roles over all predicates."""
        roles = Counter[tuple[str, str]]()
        for (_, _, source, target), count in self.arguments.items():
            roles[source, target] += count
        return roles
