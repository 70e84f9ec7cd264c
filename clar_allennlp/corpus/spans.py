"""The words that an argument's head stands for."""


def dependents_of(heads: list[int]) -> list[list[int]]:
    """Return the positions of each word's children, given the position of each word's parent."""
    dependents: list[list[int]] = [[] for _ in heads]
    for word, head in enumerate(heads):
        if head >= 0:
            dependents[head].append(word)
    return dependents


def subtree(dependents: list[list[int]], head: int, stops: set[int]) -> list[int]:
    """Return `head` and the words under it, without entering any of `stops` or going in circles."""
    words = [head]
    for word in words:
        words.extend(child for child in dependents[word] if child not in stops and child != head)
    return words
