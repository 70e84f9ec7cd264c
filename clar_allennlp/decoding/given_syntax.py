"""Turns the trees, tags and features that come with the input into ids for the network."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy

from clar_allennlp.decoding.example import Columns, Example

ABSENT = -1  # the id of a parent or a relation that is not given
# Under this share of known relations, a tree follows a scheme whose parents would mislead too.
_LEAST_KNOWN_RELATIONS = 0.75
# UD 1's names, as UD 2 has them. UD 1 can't tell `obl` from `nmod`, so they count as one.
_SHARED_NAMES = {
    "dobj": "obj",
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "name": "flat",
    "foreign": "flat",
    "mwe": "fixed",
    "remnant": "orphan",
    "neg": "advmod",
    "obl": "nmod",
    "ROOT": "root",
}


class GivenSyntax(NamedTuple):
    """A batch's trees and tags: NumPy arrays here, and tensors inside the torch network."""

    parents: Any  # (sentences, words): each word's parent, or ABSENT; a root is its own
    relations: Any  # (sentences, words): the id of its relation, or ABSENT
    tags: Any  # (sentences, words, most tags): the ids of its tags, from 1, padded with 0


@lru_cache(maxsize=10_000)
def shared_relation(relation: str) -> str:
    """Returns the name that UD 1 and UD 2 share for a relation, with no subtype but `:pass`."""
    main, _, subtype = relation.partition(":")
    return (_SHARED_NAMES.get(main, main) or "_") + (":pass" if subtype == "pass" else "")


@lru_cache(maxsize=100_000)
def _tags(tag: str, features: str, relation: str) -> tuple[str, ...]:
    tags = [] if tag == "_" else ["pos=" + ("CCONJ" if tag == "CONJ" else tag)]
    tags += [feature for feature in features.split("|") if feature not in ("", "_")]
    return (*tags, "sub=" + relation.partition(":")[2]) if ":" in relation else tuple(tags)


def word_tags(columns: Columns, size: int) -> list[tuple[str, ...]]:
    """Returns each word's part of speech, its features and the subtype of its relation."""
    blank = ["_"] * size
    cells = columns.tags or blank, columns.features or blank, columns.relations or blank
    return list(map(_tags, *cells))


class SyntaxVocabulary:
    """
    Numbers the relations and the tags that a network met in training.

    # Parameters

    relations : Their shared names, in the order of the rows of the network's relation head.
    tags : In the order of the rows of its table of tags, whose first row is for padding.
    """

    def __init__(self, relations: list[str], tags: list[str]) -> None:
        self._relation_ids = {name: index for index, name in enumerate(relations)}
        self._tag_ids = {name: index for index, name in enumerate(tags, 1)}

    def given(self, examples: Sequence[Example], length: int) -> GivenSyntax:
        """
        Returns the ids for a batch that is padded to `length` words. Whatever the network never
        met is left out: a tag, a word's place in the tree, or a whole tree of another scheme.
        """
        parents, relations = numpy.full((2, len(examples), length), ABSENT, numpy.int64)
        cells = []
        for row, example in enumerate(examples):
            if example.uses_tree:
                size = len(example.sentence.words)
                self._fill_tree(example.columns, parents[row, :size], relations[row, :size])
                for word, tags in enumerate(word_tags(example.columns, size)):
                    known = filter(None, map(self._tag_ids.get, tags))
                    cells += [(row, word, slot, tag) for slot, tag in enumerate(known)]
        rows, words, slots, ids = numpy.array(cells, numpy.int64).reshape(-1, 4).T
        table = numpy.zeros((len(examples), length, slots.max(initial=0) + 1), numpy.int64)
        table[rows, words, slots] = ids
        return GivenSyntax(parents, relations, table)

    def _fill_tree(
        self, columns: Columns, parents: numpy.ndarray, relations: numpy.ndarray
    ) -> None:
        trusted = numpy.ones(len(parents), bool)
        if columns.relations is not None:
            names = map(shared_relation, columns.relations)
            ids = numpy.array([self._relation_ids.get(name, ABSENT) for name in names])
            trusted = ids != ABSENT
            if trusted.mean() < _LEAST_KNOWN_RELATIONS:
                return
            relations[:] = ids
        if columns.parents is not None:
            given = numpy.array(columns.parents)
            parents[trusted] = numpy.where(given < 0, numpy.arange(len(given)), given)[trusted]
