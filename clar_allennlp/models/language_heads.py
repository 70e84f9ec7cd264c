"""The layers that belong to one language."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from torch.nn.functional import cross_entropy

from clar_allennlp.corpus import Argument, Frame
from clar_allennlp.corpus.sentence import ROLE_JOINER
from clar_allennlp.data.example import (
    NULL_ROLE,
    Example,
    lexicon_namespace,
    role_cells,
    role_namespace,
)
from clar_allennlp.decoding.lexicon import Lexicon
from clar_allennlp.files import UserError
from clar_allennlp.modules.predicate_finder import NO_PREDICATE, VERB, PredicateFinder
from clar_allennlp.modules.role_decoders import RoleDecoder
from clar_allennlp.modules.role_encoders import RoleEncoder
from clar_allennlp.modules.sense_head import Predicate, SenseHead
from clar_allennlp.modules.word_loss import IGNORED

_LEMMA_DROPOUT = 0.25  # so that the model also learns to do without a known lemma


class EncodedFrames(NamedTuple):
    """Frames of one language."""

    frames: Sequence[Frame]
    predicates: Sequence[Predicate]
    roles: torch.Tensor  # (frames, words, role_dim)
    senses: torch.Tensor  # (frames, sense_dim)
    mask: torch.Tensor  # (frames, words)


class LanguageHeads(torch.nn.Module):
    def __init__(
        self,
        vocab: Vocabulary,
        language: str,
        encoder: RoleEncoder,
        decoder: Lazy[RoleDecoder],
        finder: PredicateFinder | None,
    ) -> None:
        super().__init__()
        self.finder = finder
        self.label_ids = dict(vocab.get_token_to_index_vocabulary(role_namespace(language)))
        self.labels = sorted(self.label_ids, key=self.label_ids.__getitem__)
        self._null = self.label_ids[NULL_ROLE]
        self.roles = torch.nn.Linear(encoder.role_dim, len(self.labels))
        self.decoder = decoder.construct(labels=len(self.labels), null=self._null)
        entries = vocab.get_token_to_index_vocabulary(lexicon_namespace(language))
        self.lexicon = Lexicon(tuple(entry.split("\t")) for entry in entries)
        self.senses = SenseHead(encoder.sense_dim, self.lexicon)
        self.lemmas = None
        if encoder.lemma_dim:  # the last row is for unseen lemmas
            self.lemmas = torch.nn.Embedding(len(self.lexicon.lemma_ids) + 1, encoder.lemma_dim)
            torch.nn.init.zeros_(self.lemmas.weight)

    def lemma_vectors(self, predicates: Sequence[Predicate]) -> torch.Tensor:
        if self.lemmas is None:
            return self.roles.weight.new_zeros(len(predicates), 0)
        unseen = len(self.lexicon.lemma_ids)
        found = (self.lexicon.lemma_id(*predicate) for predicate in predicates)
        ids = torch.tensor([unseen if index is None else index for index in found])
        if self.training:
            ids = ids.masked_fill(torch.rand(len(ids)) < _LEMMA_DROPOUT, unseen)
        return self.lemmas(ids.to(self.roles.weight.device))

    def require_finder(self) -> PredicateFinder:
        if self.finder is None:
            raise UserError(
                'this model finds no predicates itself: mark them (FILLPRED, or "predicates" '
                "in JSON), or train with architecture='fast'"
            )
        return self.finder

    def frames_to_label(
        self, vectors: torch.Tensor, examples: list[Example], rows: list[int]
    ) -> list[tuple[int, Frame]]:
        """The marked frames of the batch's `rows`, and any that are found, each with its row."""
        frames = [(row, frame) for row in rows for frame in examples[row].sentence.frames]
        if others := [row for row in rows if examples[row].predicates != "given"]:
            kinds = self.require_finder()(vectors[others]).softmax(-1)
            # The two kinds of predicate count together against none.
            found = (kinds[..., NO_PREDICATE] < 0.5).nonzero().tolist()
            verbs = (kinds[..., VERB] >= (1 - kinds[..., NO_PREDICATE]) / 2).tolist()
            marked = {(row, frame.predicate) for row, frame in frames}
            for index, word in found:
                example = examples[others[index]]
                wanted = example.predicates == "all" or verbs[index][word]
                new = word < len(example.sentence.words) and (others[index], word) not in marked
                if wanted and new:
                    frames.append((others[index], Frame(word)))
            frames.sort(key=lambda own: (own[0], own[1].predicate))
        return frames

    def losses(self, encoded: EncodedFrames) -> tuple[torch.Tensor, torch.Tensor]:
        """The role loss summed over words, and the sense loss summed over predicates."""
        gold = torch.full(encoded.mask.shape, self._null).numpy()
        for row, frame in enumerate(encoded.frames):
            for head, label in role_cells(frame).items():
                gold[row, head] = self.label_ids.get(label, IGNORED)
        targets = torch.from_numpy(gold).to(encoded.mask.device).masked_fill(~encoded.mask, IGNORED)
        if self.training:
            self.decoder.observe(targets)
        logits = self.roles(encoded.roles).flatten(0, 1)
        senses = [frame.sense for frame in encoded.frames]
        return (
            cross_entropy(logits, targets.flatten(), reduction="sum"),
            self.senses.loss(encoded.senses, encoded.predicates, senses),
        )

    def decode(self, encoded: EncodedFrames) -> list[Frame]:
        senses = self.senses.decode(encoded.senses, encoded.predicates)
        frames = [
            Frame(f.predicate, sense) for f, sense in zip(encoded.frames, senses, strict=True)
        ]
        logits = self.roles(encoded.roles).detach().float()
        for row, head, label, score in self.decoder(logits, encoded.mask):
            for role in self.labels[label].split(ROLE_JOINER):
                frames[row].arguments.append(Argument(role, head, score=round(score, 4)))
        return frames
