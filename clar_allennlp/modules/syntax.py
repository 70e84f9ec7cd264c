"""Learns the corpus's trees: they give spans, and they teach the encoder what roles depend on."""

import torch
from allennlp.common import Registrable

from clar_allennlp.modules.word_loss import IGNORED, word_loss

MAX_DISTANCE = 10
KINSHIPS = 5  # the matrices that `kinships` stacks


def distance_ids(positions: torch.Tensor, origins: torch.Tensor) -> torch.Tensor:
    """Returns the signed distances from `origins` to `positions` as ids, up to 2 * MAX_DISTANCE."""
    return (positions - origins).clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE


def kinships(parents: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """
    Says how each two words of a sentence are likely to stand to each other in its tree.

    # Parameters

    parents : (sentences, words, words), the probability of each word's parent.
    mask : (sentences, words), false for padding.

    # Returns

    (sentences, words, words, KINSHIPS). Cell [s, i, j] holds how likely word j is the child,
    the parent, a sibling, a grandchild, and an aunt of word i.
    """
    positions = torch.arange(mask.size(1), device=mask.device)
    up = parents * ((positions != positions[:, None]) & mask[..., None])
    down = up.transpose(1, 2).contiguous()
    siblings = up @ down
    return torch.stack([down, up, siblings, down @ down, up @ siblings], dim=-1)


class Syntax(torch.nn.Module, Registrable):
    """
    Scores each word's parent, and names its relation to it.

    After Dozat and Manning (2017), the logit that word j is the parent of word i is
    (W dᵢ + b) · pⱼ + vᵢ₋ⱼ · dᵢ, where d and p are a word's vectors as a dependent and as a parent,
    and v is a vector for their distance.

    # Parameters

    input_dim : The width of the word vectors, which the model gives.
    relations : The number of relations in the vocabulary, which the model gives.
    width : The width of d and p.
    head_weight, relation_weight : The weights of the losses on parents and on relations.
    """

    default_implementation = "bilinear"
    saw_trees: torch.Tensor

    def __init__(
        self,
        input_dim: int,
        relations: int,
        width: int = 96,
        head_weight: float = 1.0,
        relation_weight: float = 1.0,
    ) -> None:
        super().__init__()
        self.ends = torch.nn.Linear(input_dim, 2 * width)
        self.bilinear = torch.nn.Linear(width, width)
        self.by_distance = torch.nn.Linear(width, 2 * MAX_DISTANCE + 1)
        self.relations = torch.nn.Linear(input_dim, max(relations, 1))
        self._parent_weight, self._relation_weight = head_weight, relation_weight
        self.register_buffer("saw_trees", torch.tensor(False))

    def forward(self, words: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """
        # Parameters

        words : (sentences, words, input_dim), the words' vectors.
        mask : (sentences, words), false for padding.

        # Returns

        The logits of each word's parent as (sentences, words, words), where a root is its own
        parent, and the logits of its relation as (sentences, words, relations).
        """
        dependents, parents = torch.nn.functional.gelu(self.ends(words)).chunk(2, dim=-1)
        positions = torch.arange(mask.size(1), device=mask.device)
        distances = distance_ids(positions, positions[:, None]).expand(mask.size(0), -1, -1)
        logits = self.bilinear(dependents) @ parents.transpose(1, 2)
        logits = logits + self.by_distance(dependents).gather(2, distances)
        return logits.float().masked_fill(~mask[:, None], -1e9), self.relations(words)

    def loss(
        self,
        parent_logits: torch.Tensor,
        relation_logits: torch.Tensor,
        parents: torch.Tensor,
        relations: torch.Tensor,
    ) -> torch.Tensor:
        """
        Returns the weighted loss of this module's logits against the gold `parents` and
        `relations`, which are (sentences, words) with `IGNORED` where a word has none.
        """
        if self.training:
            self.saw_trees |= (parents != IGNORED).any()
        parent_loss = self._parent_weight * word_loss(parent_logits, parents)
        return parent_loss + self._relation_weight * word_loss(relation_logits, relations)


Syntax.register("bilinear")(Syntax)
