"""
Measures how word links join the arguments of two sides. It is done once, and every pass reuses it.

An argument a is a set of words, and the predicate's own word is the argument `V`. Let links(a) be
the words of the other sentence that a's words are linked to. Then, for an argument b over there:

    weight(a)  = 1, but for V as much as gives it `predicate_share` of its frame, and at least 1
    share(a)   = weight(a) |a| / Σ weight(x) |x|, summed over the arguments x of a's frame
    reach(a)   = weight(a) |links(a)|
    hits(a, b) = weight(a) |links(a) ∩ b|

Two arguments with any hits are an *edge*, and two predicates with any edge are a *candidate*.
`search.py` turns these numbers into a candidate's score.

In this example, which `search.py` carries on, every word is linked to its translation, but `heute`
is wrongly linked to `book`. The source's V has the weight 3 of its frame's other words, and the
target's has 4.

    [Ann] read [the book]            [Ann] las [heute] [das Buch]

    argument    share   reach   hits
    read        3/6     3       3 in las
    Ann         1/6     1       1 in Ann
    the book    2/6     3       1 in heute, 2 in das Buch

    las         4/8     4       4 in read
    Ann         1/8     1       1 in Ann
    heute       1/8     1       1 in the book
    das Buch    2/8     2       2 in the book

Words, predicates and arguments are numbered through a whole chunk of sentence pairs, so that a few
products of sparse matrices measure all of them at once.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy
from more_itertools import flatten
from scipy.sparse import csr_matrix

from clar_allennlp.alignment.pair import Link, SentencePair, WordSet, lemma_of, tree_of, word_sets
from clar_allennlp.alignment.settings import Settings
from clar_allennlp.corpus import Sentence
from clar_allennlp.corpus.tags import predicate_kind
from clar_allennlp.files import UserError


class Names(NamedTuple):
    """A column of strings in which each distinct string is stored once."""

    distinct: list[str]
    ids: numpy.ndarray  # (rows,) each row's place in `distinct`

    @classmethod
    def of(cls, names: Sequence[str]) -> "Names":
        """Makes the column that has `names` as its rows."""
        ids: dict[str, int] = {}
        column = [ids.setdefault(name, len(ids)) for name in names]
        return cls(list(ids), numpy.array(column, dtype=int))

    def at(self, rows: numpy.ndarray) -> list[str]:
        """Gives the strings in those rows."""
        return [self.distinct[index] for index in self.ids[rows].tolist()]


@dataclass
class Side:
    """One language's predicates and arguments in a chunk, as columns."""

    first_predicates: numpy.ndarray  # (sentences + 1,) where each one's predicates start
    # A row for each predicate:
    positions: numpy.ndarray  # of its word, in its sentence
    lemmas: Names
    kinds: Names  # verbal, nominal and so on
    # A row for each argument:
    heads: numpy.ndarray  # the position of its head word, in its sentence
    roles: Names
    shares: numpy.ndarray
    reaches: numpy.ndarray


@dataclass
class Overlaps:
    """
    The candidates and edges of a chunk. Its length is the number of sentence pairs.

    Where a shape starts with 2, the first row is the source's and the second the target's.
    Candidates are sorted by their predicates, and edges by their candidates.
    """

    sides: tuple[Side, Side]
    candidates: numpy.ndarray  # (2, candidates) the predicate's row in its `Side`
    edges: numpy.ndarray  # (2, edges) the argument's row in its `Side`
    hits: numpy.ndarray  # (2, edges) those of this side's argument in the other side's
    owners: numpy.ndarray  # (edges,) the number of the candidate that the edge belongs to
    factors: numpy.ndarray  # (candidates,) 1 if the predicates are linked, else `unlinked_factor`

    def __len__(self) -> int:
        return len(self.sides[0].first_predicates) - 1

    def candidate_sentences(self) -> numpy.ndarray:
        """Gives the number of each candidate's sentence pair in the chunk."""
        return numpy.searchsorted(self.sides[0].first_predicates, self.candidates[0], "right") - 1


def measure_overlaps(pairs: Iterable[SentencePair], settings: Settings) -> Overlaps:
    """Finds the candidates and edges of a chunk of sentence pairs, which must have their links."""
    sources, targets = _SideBuilder(settings), _SideBuilder(settings)
    all_links = []
    for pair in pairs:
        sources.add(pair.source)
        targets.add(pair.target)
        all_links.append(pair.links or [])
    links = _link_matrix(all_links, numpy.array([sources.first_words, targets.first_words]))
    source, target = sources.finish(links), targets.finish(links.T.tocsr())

    # Both are (source arguments, target arguments), with a cell for each edge. A link counts in
    # both directions, so they have the same cells in the same order.
    forward = (source.linked @ target.members.T).sorted_indices().tocoo()
    backward = (source.members @ target.linked.T).sorted_indices().tocoo()

    # One number names the two predicates of an edge, so that sorting groups edges by candidate.
    width = max(len(target.side.positions), 1)
    keys = source.predicates[forward.row] * width + target.predicates[forward.col]
    order = numpy.argsort(keys, kind="stable")
    distinct_keys, owners = numpy.unique(keys[order], return_inverse=True)
    candidates = numpy.array(numpy.divmod(distinct_keys, width))
    i, j = edges = numpy.array([forward.row[order], forward.col[order]])
    hits = numpy.array(
        [source.weights[i] * forward.data[order], target.weights[j] * backward.data[order]]
    )

    factors = numpy.full(len(distinct_keys), settings.unlinked_factor, dtype=float)
    factors[owners[source.on_predicate()[i] & target.on_predicate()[j]]] = 1
    return Overlaps((source.side, target.side), candidates, edges, hits, owners, factors)


class _Arguments(NamedTuple):
    """A `Side`, and what else is needed to measure it, with a row for each argument."""

    side: Side
    predicates: numpy.ndarray  # the row of the argument's predicate
    weights: numpy.ndarray
    members: csr_matrix  # (arguments, this side's words) 1 for each word of a
    linked: csr_matrix  # (arguments, the other side's words) 1 for each word of links(a)

    def on_predicate(self) -> numpy.ndarray:
        """Flags the arguments whose head is their predicate's own word."""
        return self.side.heads == self.side.positions[self.predicates]


class _SideBuilder:
    """Collects the frames of one language, sentence by sentence."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.first_words, self._first_predicates = [0], [0]
        self._predicates: list[tuple[int, str, str]] = []  # position, lemma and kind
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

    def finish(self, links: csr_matrix) -> _Arguments:
        """Measures the arguments. `links` has the shape (this side's words, the other side's)."""
        positions, lemmas, kinds = _columns(self._predicates, 3)
        roles, heads, words = _columns([*flatten(self._frames)], 3)
        sizes, frame_sizes = _lengths(words), _lengths(self._frames)  # in words; in arguments
        predicates = _owners(frame_sizes)
        sentences = _owners(numpy.diff(self._first_predicates))[predicates]
        rows = _owners(sizes)
        columns = (
            numpy.fromiter(flatten(words), int) + numpy.take(self.first_words, sentences)[rows]
        )
        members = _flags(rows, columns, len(sizes), links.shape[0])
        linked = (members @ links).sign()

        weights, odds = numpy.ones(len(sizes)), 1 / (1 - self._settings.predicate_share) - 1
        other_words = numpy.bincount(predicates, sizes) - 1
        weights[frame_sizes.cumsum() - frame_sizes] = numpy.maximum(odds * other_words, 1)  # of V
        side = Side(
            first_predicates=numpy.array(self._first_predicates),
            positions=numpy.array(positions, dtype=int),
            lemmas=Names.of(lemmas),
            kinds=Names.of(kinds),
            heads=numpy.array(heads, dtype=int),
            roles=Names.of(roles),
            shares=weights * sizes / numpy.bincount(predicates, weights * sizes)[predicates],
            reaches=weights * linked.getnnz(1),
        )
        return _Arguments(side, predicates, weights, members, linked)


def _link_matrix(links: list[list[Link]], first_words: numpy.ndarray) -> csr_matrix:
    """
    Puts all links of a chunk into one matrix of shape (source words, target words).

    `first_words` (2, sentences + 1) says where each sentence starts on either side.
    """
    ends = numpy.fromiter(flatten(flatten(links)), int).reshape(-1, 2).T
    sentences = _owners(_lengths(links))
    if (ends < 0).any() or (ends >= numpy.diff(first_words)[:, sentences]).any():
        raise UserError("a word link is out of its sentences' range; positions count from 0")
    ends = ends + first_words[:, sentences]
    return _flags(ends[0], ends[1], *first_words[:, -1])


def _columns(rows: Sequence[tuple], width: int) -> list[tuple]:
    return list(zip(*rows, strict=True)) or [()] * width


def _lengths(lists: Sequence[Sequence]) -> numpy.ndarray:
    return numpy.fromiter(map(len, lists), int)


def _owners(lengths: numpy.ndarray) -> numpy.ndarray:
    """For lists of those lengths laid end to end, gives each item's list: [2, 1] -> [0, 0, 1]."""
    return numpy.repeat(numpy.arange(len(lengths)), lengths)


def _flags(rows: numpy.ndarray, columns: numpy.ndarray, *shape: int) -> csr_matrix:
    return csr_matrix((numpy.ones(len(rows), numpy.int32), (rows, columns)), shape)
