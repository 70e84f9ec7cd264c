"""The loss for each thing that an example can teach: predicates, a tree, roles and senses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy
import torch
from more_itertools import chunked
from torch.nn.functional import cross_entropy

from clar_allennlp.corpus import Frame, Sentence
from clar_allennlp.corpus.tags import VERBAL, predicate_kind
from clar_allennlp.data.namespaces import main_relation
from clar_allennlp.decoding.example import Example
from clar_allennlp.decoding.given_syntax import shared_relation
from clar_allennlp.decoding.label_set import NULL_ROLE, LabelSet, role_cells
from clar_allennlp.decoding.scores import (
    NO_PREDICATE,
    OTHER_PREDICATE,
    VERB,
    FrameQuery,
    WordScores,
)
from clar_allennlp.decoding.senses import Predicate, frame_query
from clar_allennlp.modules.network import Network
from clar_allennlp.modules.role_encoders import EncodedWords
from clar_allennlp.modules.word_loss import IGNORED, word_loss

_CELLS_AT_ONCE = 20_000  # frames times words; this bounds the memory that a long sentence takes


@dataclass
class Losses:
    """
    Computes the losses of a batch in one label set. Each is a mean over its own items.

    # Parameters

    network, labels : The label set's network, and its labels.
    sense_weight, predicate_weight : The weights of those losses, beside 1 for roles.
    untaught_roles : Roles with no example. They are left out of training, which could only teach
        the model never to give them.
    """

    network: Network
    labels: LabelSet
    sense_weight: float
    predicate_weight: float
    untaught_roles: list[str]

    def __call__(
        self, examples: Sequence[Example], words: EncodedWords, scores: WordScores
    ) -> Iterator[torch.Tensor]:
        """Yields the weighted losses, given what `Network.read_words` made of the examples."""
        if scores.kinds is not None and any("predicates" in e.teaches for e in examples):
            kinds = [_kinds(e.sentence) if "predicates" in e.teaches else [] for e in examples]
            yield self.predicate_weight * word_loss(scores.kinds, _padded(kinds, words.mask))
        yield from self._frame_losses(examples, words)
        if (syntax := self.network.trunk.syntax) is not None:
            trees = [e.sentence if "tree" in e.teaches else Sentence([]) for e in examples]
            parents = _padded([_parents(tree) for tree in trees], words.mask)
            relations = _padded([self._relations(tree) for tree in trees], words.mask)
            yield syntax.loss(scores.parents, scores.relations, parents, relations)

    def _relations(self, sentence: Sentence) -> list[int]:
        names = self.labels.relations
        simplified = main_relation if self.labels.tags is None else shared_relation
        found = map(simplified, sentence.relations or [])
        return [names.index(name) if name in names else IGNORED for name in found]

    def _frame_losses(
        self, examples: Sequence[Example], words: EncodedWords
    ) -> Iterator[torch.Tensor]:
        frames = [
            (row, frame)
            for row, example in enumerate(examples)
            for frame in example.sentence.frames
            if example.teaches & {"roles", "senses"}
        ]
        owners = [examples[row] for row, _ in frames]
        role_count = sum(len(e.sentence.words) for e in owners if "roles" in e.teaches)
        sense_count = sum("senses" in e.teaches for e in owners)
        device, length = words.mask.device, words.mask.size(1)
        for chunk in chunked(frames, max(_CELLS_AT_ONCE // length, 1)):
            predicates = [self._with_rivals(examples[row], row, frame) for row, frame in chunk]
            arrays = frame_query(self.labels.lexicon, predicates)
            query = FrameQuery(*(torch.from_numpy(array).to(device) for array in arrays))
            scores = self.network.read_frames(words, query)

            roles = _padded([self._roles(examples[row], frame) for row, frame in chunk], words.mask)
            if self.network.heads.training:
                self.network.heads.decoder.observe(roles)
            logits = scores.roles.flatten(0, 1)
            if self.untaught_roles and self.network.heads.training:
                is_untaught = [role in self.untaught_roles for role in self.labels.roles]
                logits = logits.masked_fill(torch.tensor(is_untaught, device=device), -torch.inf)
            role_loss = cross_entropy(logits, roles.flatten(), reduction="sum")
            gold = [
                self._sense(predicate, frame.sense if "senses" in examples[row].teaches else None)
                for predicate, (row, frame) in zip(predicates, chunk, strict=True)
            ]
            senses, endings = torch.tensor(gold, device=device).unbind(1)
            sense_loss = cross_entropy(scores.senses, senses, reduction="sum")
            sense_loss = sense_loss + cross_entropy(scores.endings, endings, reduction="sum")
            yield role_loss / max(role_count, 1) + self.sense_weight * sense_loss / max(
                sense_count, 1
            )

    def _with_rivals(self, example: Example, row: int, frame: Frame) -> Predicate:
        """The senses of the form's other lemmas compete too, as prediction may have no lemma."""
        lexicon, position = self.labels.lexicon, frame.predicate
        form = example.sentence.words[position]
        lemmas = [example.lemma(position) or form, *lexicon.lemmas_of(form)]
        predicate = Predicate.look_up(lexicon, example, row, position)
        return predicate._replace(senses=lexicon.senses_of(lemmas))

    def _roles(self, example: Example, frame: Frame) -> list[int]:
        if "roles" not in example.teaches:
            return []
        names = self.labels.roles
        gold = [names.index(NULL_ROLE)] * len(example.sentence.words)
        for word, label in role_cells(frame).items():
            gold[word] = names.index(label) if label in names else IGNORED
        return gold

    def _sense(self, predicate: Predicate, sense: str | None) -> tuple[int, int]:
        """Returns the gold option, and the gold ending if the lemma has only that sense."""
        if sense is None or sense not in predicate.senses:
            return IGNORED, IGNORED
        _, ending = self.labels.lexicon.sense_ids[sense]
        return predicate.senses.index(sense), ending if len(predicate.senses) == 1 else IGNORED


def _kinds(sentence: Sentence) -> list[int]:
    kinds = [NO_PREDICATE] * len(sentence.words)
    for frame in sentence.frames:
        is_verb = predicate_kind(sentence, frame.predicate) == VERBAL
        kinds[frame.predicate] = VERB if is_verb else OTHER_PREDICATE
    return kinds


def _parents(sentence: Sentence) -> list[int]:
    """The network's root is its own parent."""
    return [word if parent < 0 else parent for word, parent in enumerate(sentence.heads or [])]


def _padded(rows: list[list[int]], mask: torch.Tensor) -> torch.Tensor:
    """Returns the rows as one tensor with the mask's length and device, filled with `IGNORED`."""
    gold = numpy.full((len(rows), mask.size(1)), IGNORED, numpy.int64)
    for cells, row in zip(gold, rows, strict=True):
        cells[: len(row)] = row
    return torch.from_numpy(gold).to(mask.device)
