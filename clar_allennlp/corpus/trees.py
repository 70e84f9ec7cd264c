"""The check that heads form a tree, which lets later code follow them without looping."""


def find_cycle(heads: list[int]) -> int | None:
    """Return a word that is its own ancestor, or None. `heads` has each word's parent, or -1."""
    reached_from = [-1] * len(heads)
    for start in range(len(heads)):
        word = start
        while word >= 0 and reached_from[word] < 0:
            reached_from[word] = start
            word = heads[word]
        if word >= 0 and reached_from[word] == start:
            return word
    return None
