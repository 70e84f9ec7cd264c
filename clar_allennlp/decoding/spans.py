"""Gives each argument the span of words that its head word stands for."""

from clar_allennlp.corpus import Frame
from clar_allennlp.corpus.spans import dependents_of, subtree


def add_spans(words: list[str], parents: list[int], frames: list[Frame]) -> None:
    """
    Sets the `span` of each argument in `frames`, from the tree in `parents` (-1 for a root).

    A span is the unbroken stretch around the head of its subtree, less the predicate's and the
    other arguments' subtrees, and less punctuation that only separates it from its neighbours.
    """
    dependents = dependents_of(parents)
    for frame in frames:
        stops = {frame.predicate, *(argument.head for argument in frame.arguments)}
        for argument in frame.arguments:
            first = last = head = argument.head
            if head != frame.predicate:
                own = set(subtree(dependents, head, stops))
                while first - 1 in own:
                    first -= 1
                while last + 1 in own:
                    last += 1
                while first < head and words[first] in _SEPARATORS:
                    first += 1
                while last > head and words[last] in _SEPARATORS:
                    last -= 1
            argument.span = (first, last)


_SEPARATORS = frozenset([*",.;:!?，。；：！？、–—-", "--", "..."])
