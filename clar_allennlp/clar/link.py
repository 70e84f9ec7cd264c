"""Step 2 of CLAR: the pairs between a source head and one target head, and their penalty."""

from typing import Any

import torch

from clar_allennlp.clar.heads import Head
from clar_allennlp.clar.matchers import Pair
from clar_allennlp.clar.transforms import Transform


class Link:
    def __init__(self, source: Head, target: Head, transform: Transform) -> None:
        self.source = source
        self.target = target
        self.transform = transform
        self.pairs: list[Pair] = []

    def penalty(self) -> torch.Tensor:
        """The sum in Eq. 4: squared distances between u and Ψv + b, over the pairs."""
        sources = self.source.layer.weight[[pair.source for pair in self.pairs]]
        targets = self.target.layer.weight[[pair.target for pair in self.pairs]]
        with torch.autocast(sources.device.type, enabled=False):
            return (sources.float() - self.transform(targets.float())).square().sum()

    def vectors(self) -> dict[str, torch.Tensor]:
        heads = {"source": self.source, "target": self.target}
        return {side: head.layer.weight.detach().cpu().clone() for side, head in heads.items()}

    def describe(self) -> dict[str, Any]:
        u, v = self.source.layer.weight.detach(), self.target.layer.weight.detach()
        return {
            "source": self.source.name,
            "target": self.target.name,
            "source_labels": self.source.labels,
            "target_labels": self.target.labels,
            "pairs": [
                {
                    "source": self.source.labels[pair.source],
                    "target": self.target.labels[pair.target],
                    "cost": pair.cost,
                    "distance": torch.dist(u[pair.source], v[pair.target]).item(),
                }
                for pair in self.pairs
            ],
        }
