"""The words that an argument's head stands for."""

from clar_allennlp.corpus.sentence import Frame


def dependents_of(heads: list[int]) -> list[list[int]]:
    dependents: list[list[int]] = [[] for _ in heads]
    for word, head in enumerate(heads):
        if head >= 0:
            dependents[head].append(word)
    return dependents


def subtree(dependents: list[list[int]], head: int, stops: set[int]) -> list[int]:
    """`head` and the words under it, without entering any of `stops`. Cycles do no harm."""
    words = [head]
    for word in words:
        words.extend(child for child in dependents[word] if child not in stops and child != head)
    return words


def add_spans(words: list[str], heads: list[int], frames: list[Frame]) -> None:
    """
    A span is the unbroken stretch around the head of its subtree, less the predicate's and the
    other arguments' subtrees, and less punctuation that only separates it from its neighbours.
    """
    dependents = dependents_of(heads)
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
