"""How the word links join the arguments of two sides. Measured once, and reused by every pass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy

from clar_allennlp.alignment.pair import Link, SentencePair, lemma_of, tree_of, word_sets
from clar_allennlp.alignment.settings import Settings
from clar_allennlp.corpus import Frame, Sentence
from clar_allennlp.corpus.tags import predicate_kind


class Names(NamedTuple):
    """A column of strings, each of them stored once."""

    distinct: list[str]
    ids: numpy.ndarray

    @classmethod
    def of(cls, names: Sequence[str]) -> "Names":
        ids: dict[str, int] = {}
        column = [ids.setdefault(name, len(ids)) for name in names]
        return cls(list(ids), numpy.array(column, dtype=int))

    def at(self, rows: numpy.ndarray) -> list[str]:
        return [self.distinct[index] for index in self.ids[rows].tolist()]


@dataclass
class Side:
    """One language's predicates and arguments, each numbered through a run of sentences."""

    first_predicates: numpy.ndarray  # of each sentence, and then their total
    positions: numpy.ndarray
    lemmas: Names
    kinds: Names
    heads: numpy.ndarray
    roles: Names
    shares: numpy.ndarray  # of its frame's words that an argument has
    reaches: numpy.ndarray  # how many words of the other side it is linked to


@dataclass
class Overlaps:
    """
    A candidate is two predicates with a link between any of their arguments. An edge is two such
    arguments. Each array below has a row for the source and one for the target.
    """

    sides: tuple[Side, Side]
    candidates: numpy.ndarray  # predicates
    edges: numpy.ndarray  # arguments
    hits: numpy.ndarray  # for each edge, how much of an argument's reach lies in the other one
    owners: numpy.ndarray  # each edge's candidate; one row
    factors: numpy.ndarray  # on each candidate's score; one row

    def __len__(self) -> int:
        return len(self.sides[0].first_predicates) - 1


class _Argument(NamedTuple):
    number: int
    words: int  # a bit for each
    linked: int
    weight: float  # of each word


class _SideBuilder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._predicate_odds = settings.predicate_share / (1 - settings.predicate_share)
        self._first_predicates = [0]
        self._predicates: list[tuple[int, str, str]] = []
        self._arguments: list[tuple[int, str, float, float]] = []

    def add(self, sentence: Sentence, links: Iterable[Link]) -> dict[int, list[_Argument]]:
        """Each predicate's number, and those of its arguments that have a link."""
        partners = [0] * len(sentence.words)
        for own, other in links:
            partners[own] |= 1 << other
        tree = tree_of(sentence) if sentence.frames else []
        frames = {}
        for frame in self._settings.frames(sentence):
            frames[len(self._predicates)] = self._add_arguments(frame, tree, partners)
            word = frame.predicate
            self._predicates.append(
                (word, lemma_of(sentence, word), predicate_kind(sentence, word))
            )
        self._first_predicates.append(len(self._predicates))
        return frames

    def _add_arguments(
        self, frame: Frame, tree: list[list[int]], partners: list[int]
    ) -> list[_Argument]:
        sets = word_sets(frame, tree)
        others = sum(len(words) for _, _, words in sets) - 1
        weight = max(others * self._predicate_odds, 1)
        total = others + weight
        arguments = []
        for role, head, words in sets:
            own = linked = 0
            for word in words:
                own |= 1 << word
                linked |= partners[word]
            if linked:
                arguments.append(_Argument(len(self._arguments), own, linked, weight))
                share, reach = weight * len(words) / total, weight * linked.bit_count()
                self._arguments.append((head, role, share, reach))
            weight = 1  # only the first set, the predicate's, counts as many words
        return arguments

    def finish(self) -> Side:
        positions, lemmas, kinds = _columns(self._predicates, 3)
        heads, roles, shares, reaches = _columns(self._arguments, 4)
        return Side(
            numpy.array(self._first_predicates),
            numpy.array(positions, dtype=int),
            Names.of(lemmas),
            Names.of(kinds),
            numpy.array(heads, dtype=int),
            Names.of(roles),
            numpy.array(shares),
            numpy.array(reaches),
        )


def _columns(rows: Sequence[tuple], width: int) -> list[tuple]:
    return list(zip(*rows, strict=True)) or [()] * width


def measure_overlaps(pairs: Iterable[SentencePair], settings: Settings) -> Overlaps:
    sources, targets = _SideBuilder(settings), _SideBuilder(settings)
    candidates: list[tuple[int, int]] = []
    edges: list[tuple[int, int, int, float, float]] = []
    for source, target, links in pairs:
        source_frames = sources.add(source, links or ())
        target_frames = targets.add(target, ((j, i) for i, j in links or ()))
        for source_predicate, source_arguments in source_frames.items():
            for target_predicate, target_arguments in target_frames.items():
                owner, before = len(candidates), len(edges)
                for i, words, linked, weight in source_arguments:
                    for j, other_words, other_linked, other_weight in target_arguments:
                        if shared := linked & other_words:
                            back = other_weight * (other_linked & words).bit_count()
                            edges.append((owner, i, j, weight * shared.bit_count(), back))
                if len(edges) > before:
                    candidates.append((source_predicate, target_predicate))
    table = numpy.array(edges, dtype=float).reshape(-1, 5).T
    owners, arguments = table[0].astype(int), table[1:3].astype(int)
    predicates = numpy.array(candidates, dtype=int).reshape(-1, 2).T
    sides = sources.finish(), targets.finish()
    is_predicate = [
        side.heads[arguments[own]] == side.positions[predicates[own, owners]]
        for own, side in enumerate(sides)
    ]
    factors = numpy.full(len(candidates), settings.unlinked_factor, dtype=float)
    factors[owners[is_predicate[0] & is_predicate[1]]] = 1
    return Overlaps(sides, predicates, arguments, table[3:].copy(), owners, factors)
