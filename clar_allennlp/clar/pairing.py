"""A source head and a target head, with the pairs of labels between them."""

from dataclasses import dataclass, field
from typing import Any

import torch

from clar_allennlp.clar.heads import Head
from clar_allennlp.clar.matchers import Pair
from clar_allennlp.clar.transforms import Transform


@dataclass(eq=False)
class HeadPairing:
    """
    What CLAR knows of one source head and one target head. A target has one for each source.

    # Parameters

    source, target : The two heads.
    transform : Maps the target's rows to the space of the source's.
    given : The pairs that the user gave, at a cost of 0.
    pairs : The pairs in force: the given ones, and then the matcher's, closest first.
    outdone : The matcher's pairs whose target label found a closer one in another source.
    evidence : For each target label, by name, what the last matching saw of it.
    """

    source: Head
    target: Head
    transform: Transform
    given: list[Pair] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    outdone: list[Pair] = field(default_factory=list)
    evidence: dict[str, dict[str, Any]] = field(default_factory=dict)

    def weights(self) -> dict[str, torch.Tensor]:
        """Gives the weights of the `source` and the `target`, each of shape (labels, width)."""
        return {"source": self.source.layer.weight, "target": self.target.layer.weight}

    def lines(self) -> list[str]:
        """Gives a line of text for each pair, for the log."""
        return [
            f"{self.target.name} {self.target.labels[pair.target]:<14} ~ "
            f"{self.source.name} {self.source.labels[pair.source]:<14} "
            + ("given" if pair in self.given else f"cost {pair.cost:.3f}")
            for pair in self.pairs
        ]

    def describe(self) -> dict[str, Any]:
        """Gives the pairing by its labels' names, as an entry of `Record.links`."""
        return {
            "source": self.source.name,
            "target": self.target.name,
            "source_labels": self.source.labels,
            "target_labels": self.target.labels,
            "pairs": [*map(self._describe_pair, self.pairs)],
            "outdone": [*map(self._describe_pair, self.outdone)],
            "evidence": self.evidence,
        }

    def _describe_pair(self, pair: Pair) -> dict[str, Any]:
        rows = self.source.layer.weight[pair.source], self.target.layer.weight[pair.target]
        return {
            "source": self.source.labels[pair.source],
            "target": self.target.labels[pair.target],
            "cost": pair.cost,
            "distance": torch.dist(*rows).item(),
        }
