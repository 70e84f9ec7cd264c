"""Chooses a predicate's sense among those that its lemma had in training."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn.functional import cross_entropy

from clar_allennlp.decoding.lexicon import Lexicon, sense_ending


class Predicate(NamedTuple):
    form: str
    lemma: str | None


class SenseHead(torch.nn.Module):
    """
    A sense's score is that of its ending (`.01`), which lemmas share, plus one of its own.

    An unseen lemma is joined to the ending that a separate layer picks. That layer learns from
    the lemmas with one sense, which are the ones that resemble unseen lemmas.
    """

    def __init__(self, input_dim: int, lexicon: Lexicon, width: int = 64) -> None:
        super().__init__()
        self.lexicon = lexicon
        self._endings = sorted({sense_ending(sense) for sense in lexicon.senses}) or [""]
        ending_ids = {ending: index for index, ending in enumerate(self._endings)}
        self._ids = {
            sense: (index, ending_ids[sense_ending(sense)])
            for index, sense in enumerate(lexicon.senses)
        }
        self.query = torch.nn.Linear(input_dim, width)
        self.own = torch.nn.Embedding(max(len(lexicon.senses), 1), width)
        torch.nn.init.zeros_(self.own.weight)
        self.shared = torch.nn.Linear(input_dim, len(self._endings))
        self.unseen = torch.nn.Linear(input_dim, len(self._endings))

    def loss(
        self, vectors: torch.Tensor, predicates: Sequence[Predicate], gold: Sequence[str | None]
    ) -> torch.Tensor:
        """Summed over the predicates. `vectors` is (predicates, input_dim)."""
        # The form's other lemmas compete too, since prediction may come without a lemma.
        options = [
            self.lexicon.senses_of([lemma or form, *self.lexicon.lemmas_of(form)])
            for form, lemma in predicates
        ]
        chosen, endings = [], []
        for senses, sense in zip(options, gold, strict=True):
            chosen.append(senses.index(sense) if sense in senses else -100)
            endings.append(self._ids[senses[0]][1] if senses == [sense] else -100)
        targets = torch.tensor([chosen, endings], dtype=torch.long, device=vectors.device)
        known = cross_entropy(self._score(vectors, options), targets[0], reduction="sum")
        return known + cross_entropy(self.unseen(vectors), targets[1], reduction="sum")

    def decode(self, vectors: torch.Tensor, predicates: Sequence[Predicate]) -> list[str]:
        lemmas = [[lemma] if lemma else self.lexicon.lemmas_of(form) for form, lemma in predicates]
        options = [self.lexicon.senses_of(own) for own in lemmas]
        best = self._score(vectors, options).argmax(-1).tolist()
        endings = self.unseen(vectors).argmax(-1).tolist()
        return [
            senses[choice]
            if senses
            else _storable("_".join(own[0].split()) + self._endings[ending])
            for senses, choice, own, ending in zip(options, best, lemmas, endings, strict=True)
        ]

    def _score(self, vectors: torch.Tensor, options: list[list[str]]) -> torch.Tensor:
        """(predicates, most options)"""
        most = max([1, *map(len, options)])
        rows = [
            [self._ids[s] for s in senses] + [(-1, 0)] * (most - len(senses)) for senses in options
        ]
        ids = torch.tensor(rows, dtype=torch.long, device=vectors.device).view(-1, most, 2)
        senses, endings = ids.unbind(-1)
        own = (self.own(senses.clamp(min=0)) * self.query(vectors)[:, None]).sum(-1)
        return (own + self.shared(vectors).gather(1, endings)).float().masked_fill(senses < 0, -1e9)


def _storable(sense: str) -> str:
    """In a CoNLL file, `_` and `-` would mean that the word is no predicate."""
    return sense + ".01" if sense in ("", "_", "-") else sense
