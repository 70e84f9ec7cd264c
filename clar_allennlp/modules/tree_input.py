"""Lets one network use the input's tree and tags where it has them, and do without elsewhere."""

import torch
from allennlp.common import FromParams
from torch.nn.functional import layer_norm

from clar_allennlp.decoding.given_syntax import ABSENT, GivenSyntax


class TreeInput(torch.nn.Module, FromParams):
    """
    Joins the given tree to the predicted one, and adds the result to each word's vector.

    A given parent or relation is evidence, and no order: the belief is
    softmax(temper * logits + trust * given), so the network's own parser can overrule a wrong one.
    A word then gains vectors for its relation and its tags, and a gated sum of its children's,
    which brings it such things as its preposition.

    # Parameters

    input_dim : The width of the word vectors, which the model gives.
    relations, tags : How many of each the vocabulary has, which the model gives.
    for_target : Whether this is in a target's own trunk, which the model says.
    width : The width of what a child passes to its parent.
    temper, trust : As in the formula.
    tree_share : The share of training sentences that keep their tree.
    target_tree_share : That share in a target's own trunk, which has learnt to do without.
    error_rate : In half of those, this share of the parents and of the relations is made wrong.
    tag_dropout : The share of tags that training drops.
    """

    def __init__(
        self,
        input_dim: int,
        relations: int,
        tags: int,
        for_target: bool = False,
        width: int = 128,
        temper: float = 0.25,
        trust: float = 6.0,
        tree_share: float = 0.5,
        target_tree_share: float = 0.7,
        error_rate: float = 0.1,
        tag_dropout: float = 0.2,
    ) -> None:
        super().__init__()
        self._temper, self._trust = temper, trust
        self._tree_share = target_tree_share if for_target else tree_share
        self._error_rate, self._tag_dropout = error_rate, tag_dropout
        self._sizes = [input_dim, width, width]
        self.tag_table = torch.nn.Embedding(tags + 1, input_dim, padding_idx=0)
        torch.nn.init.zeros_(self.tag_table.weight)  # so that a newly added tag changes nothing
        self.relation_table = torch.nn.Linear(max(relations, 1), sum(self._sizes), bias=False)
        torch.nn.init.normal_(self.relation_table.weight, std=0.3)
        self.from_child = torch.nn.Linear(input_dim, width)
        self.to_parent = torch.nn.Linear(width, input_dim)
        self.norm = torch.nn.LayerNorm(input_dim)

    def forward(
        self,
        words: torch.Tensor,
        mask: torch.Tensor,
        parent_logits: torch.Tensor,
        relation_logits: torch.Tensor,
        given: GivenSyntax,
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """
        Joins the two trees, and adds what they say to the words.

        # Parameters

        words : (sentences, words, input_dim), from the sentence encoder.
        mask : (sentences, words), false for padding.
        parent_logits, relation_logits : What `Syntax` predicts from those vectors.
        given : The ids of the input's own tree and tags.

        # Returns

        The new word vectors in the same shape, the belief in each word's parent as (sentences,
        words, words), and the belief in its relation as (sentences, words, relations).
        """
        if self.training:
            given = self._roughened(given, mask)
        parents = without_roots(self._belief(parent_logits, given.parents), mask)
        relations = self._belief(relation_logits, given.relations)
        own, gate, message = self.relation_table(relations).split(self._sizes, dim=-1)
        # The factors let tables that start small keep up with the layers.
        words = words + own + 3 * self.tag_table(given.tags).sum(2)
        messages = torch.sigmoid(4 * gate - 1) * (self.from_child(words) + message)
        words = words + self.to_parent(parents.transpose(1, 2) @ messages)
        # Called as a module, it would fail AllenNLP's confidence check, which sees no residual.
        normed = layer_norm(words, self.norm.normalized_shape, self.norm.weight, self.norm.bias)
        return normed, parents, relations

    def _belief(self, logits: torch.Tensor, given: torch.Tensor) -> torch.Tensor:
        logits, given = logits.detach().float(), given[..., None]
        is_given = torch.arange(logits.size(-1), device=logits.device) == given
        joined = self._temper * logits + self._trust * is_given.float()
        return torch.where(given == ABSENT, logits, joined).softmax(-1)

    def _roughened(self, given: GivenSyntax, mask: torch.Tensor) -> GivenSyntax:
        """Hides and spoils some of the input, so that the network learns not to depend on it."""
        sentences, length = mask.shape

        def chance(share: float | torch.Tensor, *shape: int) -> torch.Tensor:
            return torch.rand(sentences, *shape, device=mask.device) < share

        def random_words() -> torch.Tensor:
            return (torch.rand(mask.shape, device=mask.device) * mask.sum(1, True)).long()

        keeps_tree = chance(self._tree_share, 1)
        error_rate = self._error_rate * chance(0.5, 1)
        others = random_words(), given.relations.gather(1, random_words())
        parents, relations = (
            torch.where(chance(error_rate, length) & (ids != ABSENT), wrong, ids)
            for ids, wrong in zip((given.parents, given.relations), others, strict=True)
        )
        keeps_tags = (keeps_tree ^ chance(0.1, 1))[..., None]  # a few have one without the other
        return GivenSyntax(
            parents.masked_fill(~keeps_tree, ABSENT),
            relations.masked_fill(~keeps_tree, ABSENT),
            given.tags * (keeps_tags & ~chance(self._tag_dropout, *given.tags.shape[1:])),
        )


def without_roots(parents: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Zeroes a root's share, and padding's, in (sentences, words, words) beliefs in parents."""
    positions = torch.arange(mask.size(1), device=mask.device)
    return parents * ((positions != positions[:, None]) & mask[..., None]).to(parents.dtype)
