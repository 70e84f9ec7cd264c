"""Guesses each word's syntactic head (after Dozat and Manning, 2017, without the labels)."""

import torch
from allennlp.common import Registrable

MAX_DISTANCE = 10


def distance_ids(positions: torch.Tensor, origins: torch.Tensor) -> torch.Tensor:
    """Signed distances as ids from 0 to 2 * MAX_DISTANCE."""
    return (positions - origins).clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE


class Attachment(torch.nn.Module, Registrable):
    default_implementation = "bilinear"

    def forward(self, words: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """(batch, words, width) -> logits of (batch, dependent, head). The root heads itself."""
        raise NotImplementedError


@Attachment.register("bilinear")
class BilinearAttachment(Attachment):
    def __init__(self, input_dim: int, width: int = 96) -> None:
        super().__init__()
        self.ends = torch.nn.Linear(input_dim, 2 * width)
        self.bilinear = torch.nn.Linear(width, width)
        self.by_distance = torch.nn.Linear(width, 2 * MAX_DISTANCE + 1)

    def forward(self, words: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        dependents, heads = torch.nn.functional.gelu(self.ends(words)).chunk(2, dim=-1)
        positions = torch.arange(mask.size(1), device=mask.device)
        distances = distance_ids(positions, positions[:, None]).expand(len(mask), -1, -1)
        logits = self.bilinear(dependents) @ heads.transpose(1, 2)
        logits = logits + self.by_distance(dependents).gather(2, distances)
        return logits.float().masked_fill(~mask[:, None], -1e9)
