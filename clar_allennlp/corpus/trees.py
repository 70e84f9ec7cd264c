"""The check that heads form a tree, which lets later code follow them without looping."""


def find_cycle(heads: list[int]) -> int | None:
    """A word that is its own ancestor, or None. The root's head is -1."""
    reached_from = [-1] * len(heads)
    for start in range(len(heads)):
        word = start
        while word >= 0 and reached_from[word] < 0:
            reached_from[word] = start
            word = heads[word]
        if word >= 0 and reached_from[word] == start:
            return word
    return None
