"""The words that an argument's head stands for."""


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
