"""Scores the senses that a predicate may have."""

import torch


class SenseHead(torch.nn.Module):
    """
    Scores a sense as its ending (`.01`), which lemmas share, plus a term of its own.

    A separate layer picks the ending of an unseen lemma. It learns from the lemmas with one
    sense, which are the ones that resemble unseen lemmas.

    # Parameters

    input_dim : The width of a predicate's vector.
    senses, endings : How many of each the language's lexicon has.
    width : The width of each sense's own vector.
    """

    def __init__(self, input_dim: int, senses: int, endings: int, width: int = 64) -> None:
        super().__init__()
        self.query = torch.nn.Linear(input_dim, width)
        self.own = torch.nn.Embedding(max(senses, 1), width)
        torch.nn.init.zeros_(self.own.weight)
        self.shared = torch.nn.Linear(input_dim, endings)
        self.unseen = torch.nn.Linear(input_dim, endings)

    def forward(
        self, predicates: torch.Tensor, senses: torch.Tensor, endings: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """
        Scores each predicate's possible senses, and all the endings.

        # Parameters

        predicates : (frames, input_dim), the predicates' vectors.
        senses : (frames, options), the ids of each one's possible senses, padded with -1.
        endings : (frames, options), the ids of those senses' endings.

        # Returns

        The logits of those senses as (frames, options), and the logits of all the endings for an
        unseen lemma as (frames, endings).
        """
        own = (self.own(senses.clamp(min=0)) * self.query(predicates)[:, None]).sum(-1)
        known = own + self.shared(predicates).gather(1, endings)
        return known.float().masked_fill(senses < 0, -1e9), self.unseen(predicates)
