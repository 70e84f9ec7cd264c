"""
What passes between a network and the decoder.

A network reads a batch of sentences once, and gives `WordScores`. The decoder then picks the
predicates, sends them back as a `FrameQuery`, and gets `FrameScores`. The fields are NumPy arrays
in the decoder, and tensors inside the torch network.
"""

from typing import Any, NamedTuple

NO_PREDICATE, VERB, OTHER_PREDICATE = range(3)  # the kinds of word that a predicate finder knows


class WordScores(NamedTuple):
    """A network's logits for each word. A field is None if the network lacks that part."""

    kinds: Any  # (sentences, words, 3): no predicate, a verb, or another predicate
    parents: Any  # (sentences, words, words): each word's parent; a root is its own
    relations: Any  # (sentences, words, relations): each word's relation to its parent


class FrameQuery(NamedTuple):
    """The predicates whose roles and senses are wanted."""

    rows: Any  # (frames,): the row of each predicate's sentence in the batch
    predicates: Any  # (frames,): its position in that sentence
    lemmas: Any  # (frames,): the id of its lemma; the last id stands for every unseen lemma
    senses: Any  # (frames, options): the ids of the senses that it may have, padded with -1
    endings: Any  # (frames, options): the ids of those senses' endings, such as `.01`


class FrameScores(NamedTuple):
    """A network's logits for the predicates of a `FrameQuery`."""

    roles: Any  # (frames, words, roles)
    senses: Any  # (frames, options)
    endings: Any  # (frames, endings): the ending to give a lemma that has no known sense
