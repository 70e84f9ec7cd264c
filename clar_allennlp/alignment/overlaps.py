"""How the word links join the arguments of two sides. Measured once, and reused by every pass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy
from more_itertools import flatten
from scipy.sparse import csr_matrix

from clar_allennlp.alignment.pair import SentencePair, WordSet, lemma_of, tree_of, word_sets
from clar_allennlp.alignment.settings import Settings
from clar_allennlp.corpus import Sentence
from clar_allennlp.corpus.tags import predicate_kind
from clar_allennlp.files import UserError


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


class _SideBuilder:
    """Numbers the words through the run too, so that one matrix holds all its sentences."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.first_words, self._first_predicates = [0], [0]
        self._predicates: list[tuple[int, str, str]] = []
        self._frames: list[list[WordSet]] = []

    def add(self, sentence: Sentence) -> None:
        tree = tree_of(sentence) if sentence.frames else []
        for frame in self._settings.frames(sentence):
            word = frame.predicate
            self._predicates.append(
                (word, lemma_of(sentence, word), predicate_kind(sentence, word))
            )
            self._frames.append(word_sets(frame, tree))
        self.first_words.append(self.first_words[-1] + len(sentence.words))
        self._first_predicates.append(len(self._predicates))

    def finish(self, links: csr_matrix) -> "_Measured":
        """`links` is (this side's words, the other side's)."""
        positions, lemmas, kinds = _columns(self._predicates, 3)
        roles, heads, words = _columns([*flatten(self._frames)], 3)
        sizes, counts = _lengths(words), _lengths(self._frames)
        frames = numpy.repeat(numpy.arange(len(counts)), counts)
        offsets = numpy.repeat(self.first_words[:-1], numpy.diff(self._first_predicates))[frames]
        columns = numpy.fromiter(flatten(words), int) + numpy.repeat(offsets, sizes)
        members = _flags(
            numpy.repeat(numpy.arange(len(sizes)), sizes), columns, len(sizes), links.shape[0]
        )
        linked = (members @ links).sign()

        # The predicate, which is a frame's first set, counts as many words.
        weights, odds = numpy.ones(len(sizes)), 1 / (1 - self._settings.predicate_share) - 1
        firsts = counts.cumsum() - counts
        weights[firsts] = numpy.maximum(odds * (numpy.bincount(frames, sizes) - 1), 1)
        side = Side(
            numpy.array(self._first_predicates),
            numpy.array(positions, dtype=int),
            Names.of(lemmas),
            Names.of(kinds),
            numpy.array(heads, dtype=int),
            Names.of(roles),
            weights * sizes / numpy.bincount(frames, weights * sizes)[frames],
            weights * linked.getnnz(1),
        )
        return _Measured(side, frames, weights, members, linked)


class _Measured(NamedTuple):
    """Each has a row for each argument."""

    side: Side
    frames: numpy.ndarray
    weights: numpy.ndarray  # of each of its words
    members: csr_matrix  # its words
    linked: csr_matrix  # the other side's words that those are linked to


def _columns(rows: Sequence[tuple], width: int) -> list[tuple]:
    return list(zip(*rows, strict=True)) or [()] * width


def _lengths(lists: Sequence[Sequence]) -> numpy.ndarray:
    return numpy.fromiter(map(len, lists), int)


def _flags(rows: numpy.ndarray, columns: numpy.ndarray, *shape: int) -> csr_matrix:
    return csr_matrix((numpy.ones(len(rows), numpy.int32), (rows, columns)), shape)


def measure_overlaps(pairs: Iterable[SentencePair], settings: Settings) -> Overlaps:
    sources, targets = _SideBuilder(settings), _SideBuilder(settings)
    all_links = []
    for pair in pairs:
        sources.add(pair.source)
        targets.add(pair.target)
        all_links.append(pair.links or [])
    firsts = numpy.array([sources.first_words, targets.first_words])
    ends = numpy.fromiter(flatten(flatten(all_links)), int).reshape(-1, 2).T
    sentences = numpy.repeat(numpy.arange(len(all_links)), _lengths(all_links))
    if (ends < 0).any() or (ends >= numpy.diff(firsts)[:, sentences]).any():
        raise UserError("a word link is out of its sentences' range; positions count from 0")
    ends = ends + firsts[:, sentences]
    links = _flags(ends[0], ends[1], *firsts[:, -1])
    source, target = sources.finish(links), targets.finish(links.T.tocsr())

    # A link counts in both directions, so the two products have the same cells.
    forward = (source.linked @ target.members.T).sorted_indices().tocoo()
    backward = (source.members @ target.linked.T).sorted_indices().tocoo()
    width = max(len(target.side.positions), 1)
    keys = source.frames[forward.row] * width + target.frames[forward.col]
    order = numpy.argsort(keys, kind="stable")
    distinct, owners = numpy.unique(keys[order], return_inverse=True)
    candidates = numpy.array(numpy.divmod(distinct, width))
    i, j = edges = numpy.array([forward.row[order], forward.col[order]])
    hits = numpy.array(
        [source.weights[i] * forward.data[order], target.weights[j] * backward.data[order]]
    )

    factors = numpy.full(len(distinct), settings.unlinked_factor, dtype=float)
    own = [m.side.heads[k] == m.side.positions[m.frames[k]] for m, k in ((source, i), (target, j))]
    factors[owners[own[0] & own[1]]] = 1
    return Overlaps((source.side, target.side), candidates, edges, hits, owners, factors)
