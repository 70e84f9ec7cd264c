"""Learns the corpus's trees: they give spans, and they teach the encoder what roles depend on."""

import torch
from allennlp.common import Registrable

from clar_allennlp.modules.word_loss import IGNORED, word_loss

MAX_DISTANCE = 10


def distance_ids(positions: torch.Tensor, origins: torch.Tensor) -> torch.Tensor:
    """Returns the signed distances from `origins` to `positions` as ids, up to 2 * MAX_DISTANCE."""
    return (positions - origins).clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE


def kinships(
    parents: torch.Tensor, rows: torch.Tensor, predicates: torch.Tensor, distant: bool
) -> torch.Tensor:
    """
    Says how each word is likely to stand to a predicate in the tree.

    # Parameters

    parents : (sentences, words, words), the probability of each word's parent; 0 for a root.
    rows, predicates : (frames,), each predicate's sentence and its position there.
    distant : Add three more distant kinships.

    # Returns

    (frames, words, 5 or 8): how likely the word is the predicate's child, parent, sibling,
    grandchild or aunt, and then its grandparent, niece or great-aunt.
    """
    up = parents.index_select(0, rows)
    down = up.transpose(1, 2)
    positions = torch.arange(parents.size(1), device=parents.device)
    own = (positions == predicates[:, None, None]).to(parents.dtype)  # (frames, 1, words)
    child, parent = own @ down, own @ up
    sibling, grandparent = parent @ down, parent @ up
    kin = [child, parent, sibling, child @ down, grandparent @ down]
    if distant:
        kin += [grandparent, sibling @ down, grandparent @ up @ down]
    return torch.cat(kin, dim=1).transpose(1, 2)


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
