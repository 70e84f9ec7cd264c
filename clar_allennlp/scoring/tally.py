"""Counts, and the rates that follow from them."""

from collections.abc import Set
from dataclasses import dataclass


@dataclass(frozen=True)
class Tally:
    """
    The counts behind precision, recall and F1. The rates run from 0 to 1, and are 0 where there
    is nothing to divide by. Two tallies can be added.

    # Parameters

    correct : The number of items that both the system and the gold data have.
    predicted : The number that the system has.
    gold : The number that the gold data has.
    """

    correct: int = 0
    predicted: int = 0
    gold: int = 0

    @classmethod
    def of(cls, gold: Set[object], system: Set[object]) -> "Tally":
        """Count the items of two sets."""
        return cls(len(gold & system), len(system), len(gold))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float:
        """The share of the system's items that are right."""
        return self.correct / self.predicted if self.correct else 0.0

    @property
    def recall(self) -> float:
        """The share of the gold items that the system found."""
        return self.correct / self.gold if self.correct else 0.0

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0

    def as_dict(self) -> dict[str, float]:
        """Return the three rates and the three counts by name."""
        names = ("precision", "recall", "f1", "correct", "predicted", "gold")
        return {name: getattr(self, name) for name in names}
