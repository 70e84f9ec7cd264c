"""The layers that belong to one language."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from allennlp.data import Vocabulary
from torch.nn.functional import cross_entropy

from clar_allennlp.corpus import Argument, Frame, UserError
from clar_allennlp.data.example import (
    NULL_ROLE,
    ROLE_JOINER,
    Example,
    lexicon_namespace,
    role_cells,
    role_namespace,
)
from clar_allennlp.models.word_losses import IGNORED
from clar_allennlp.modules.lexicon import Lexicon
from clar_allennlp.modules.predicate_finder import NO_PREDICATE, VERB, PredicateFinder
from clar_allennlp.modules.role_encoders import RoleEncoder
from clar_allennlp.modules.sense_head import Predicate, SenseHead


class EncodedFrames(NamedTuple):
    """Frames of one language, each with its sentence."""

    frames: Sequence[tuple[Example, Frame]]
    roles: torch.Tensor  # (frames, words, role_dim)
    senses: torch.Tensor  # (frames, sense_dim)
    mask: torch.Tensor  # (frames, words)

    def predicates(self) -> list[Predicate]:
        return [
            Predicate(example.sentence.words[frame.predicate], example.lemma(frame.predicate))
            for example, frame in self.frames
        ]


class LanguageHeads(torch.nn.Module):
    def __init__(
        self, vocab: Vocabulary, language: str, encoder: RoleEncoder, finder: PredicateFinder | None
    ) -> None:
        super().__init__()
        self.finder = finder
        self.label_ids = dict(vocab.get_token_to_index_vocabulary(role_namespace(language)))
        self.labels = sorted(self.label_ids, key=self.label_ids.__getitem__)
        self._null = self.label_ids[NULL_ROLE]
        self.roles = torch.nn.Linear(encoder.role_dim, len(self.labels))
        entries = vocab.get_token_to_index_vocabulary(lexicon_namespace(language))
        self.senses = SenseHead(encoder.sense_dim, Lexicon(tuple(e.split("\t")) for e in entries))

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
        """The given or found frames of the batch's `rows`, each with its row."""
        given = [row for row in rows if examples[row].predicates == "given"]
        frames = [(row, frame) for row in given for frame in examples[row].sentence.frames]
        if others := [row for row in rows if examples[row].predicates != "given"]:
            kinds = self.require_finder()(vectors[others]).softmax(-1)
            # The two kinds of predicate count together against none.
            found = (kinds[..., NO_PREDICATE] < 0.5).nonzero().tolist()
            verbs = (kinds[..., VERB] >= (1 - kinds[..., NO_PREDICATE]) / 2).tolist()
            for index, word in found:
                example = examples[others[index]]
                wanted = example.predicates == "all" or verbs[index][word]
                if wanted and word < len(example.sentence.words):
                    frames.append((others[index], Frame(word)))
        return frames

    def losses(self, encoded: EncodedFrames) -> tuple[torch.Tensor, torch.Tensor]:
        """The role loss summed over words, and the sense loss summed over predicates."""
        gold = torch.full(encoded.mask.shape, self._null).numpy()
        for row, (_, frame) in enumerate(encoded.frames):
            for head, label in role_cells(frame).items():
                gold[row, head] = self.label_ids.get(label, IGNORED)
        targets = torch.from_numpy(gold).to(encoded.mask.device).masked_fill(~encoded.mask, IGNORED)
        logits = self.roles(encoded.roles).flatten(0, 1)
        senses = [frame.sense for _, frame in encoded.frames]
        return (
            cross_entropy(logits, targets.flatten(), reduction="sum"),
            self.senses.loss(encoded.senses, encoded.predicates(), senses),
        )

    def decode(self, encoded: EncodedFrames) -> list[Frame]:
        senses = self.senses.decode(encoded.senses, encoded.predicates())
        frames = [
            Frame(frame.predicate, sense)
            for (_, frame), sense in zip(encoded.frames, senses, strict=True)
        ]
        scores, labels = self.roles(encoded.roles).float().softmax(-1).max(-1)
        found = encoded.mask & (labels != self._null)
        cells = zip(
            found.nonzero().tolist(), labels[found].tolist(), scores[found].tolist(), strict=True
        )
        for (row, head), label, score in cells:
            for role in self.labels[label].split(ROLE_JOINER):
                frames[row].arguments.append(Argument(role, head, score=round(score, 4)))
        return frames
