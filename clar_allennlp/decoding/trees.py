"""Turns the scores of each word's parent into a dependency tree."""

import numpy

from clar_allennlp.corpus.trees import find_cycle


def likeliest_parents(logits: numpy.ndarray) -> list[int]:
    """
    Returns each word's likeliest parent, with -1 for a root. These may form cycles.

    `logits` is (words, words), and a word that is its own parent is a root.
    """
    return [
        -1 if parent == word else parent for word, parent in enumerate(logits.argmax(1).tolist())
    ]


def well_formed_parents(logits: numpy.ndarray) -> list[int]:
    """
    Returns the likeliest parents, changed where they must be to give one root and no cycle.

    The tree grows from the likeliest root. Each step adds the word that gives up the least
    probability by taking a parent that is in the tree already.
    """
    parents = likeliest_parents(logits)
    if parents.count(-1) == 1 and find_cycle(parents) is None:
        return parents
    regrets = logits.max(1, keepdims=True) - logits
    root = int(regrets.diagonal().argmin())
    outside = numpy.arange(len(logits)) != root
    best_parents, best_regrets = numpy.full(len(logits), root), regrets[:, root].copy()
    while outside.any():
        word = int(numpy.where(outside, best_regrets, numpy.inf).argmin())
        outside[word] = False
        better = outside & (regrets[:, word] < best_regrets)
        best_parents[better], best_regrets[better] = word, regrets[better, word]
    best_parents[root] = -1
    return best_parents.tolist()


def likeliest_relations(logits: numpy.ndarray, names: list[str], parents: list[int]) -> list[str]:
    """Names each word's relation from (words, relations) logits. Only the root is called `root`."""
    roots = [index for index, name in enumerate(names) if name.lower() == "root"]
    if roots and len(roots) < len(names):
        logits = logits.copy()
        logits[:, roots] = -numpy.inf
        logits[parents.index(-1), roots] = numpy.inf
    return [names[index] for index in logits.argmax(1).tolist()]
