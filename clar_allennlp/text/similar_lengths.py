"""Batches for prediction, which waste little on padding."""

import math
from collections.abc import Iterator, Mapping


def similar_lengths(
    lengths: Mapping[int, int], cells: int, padding: float = math.inf
) -> Iterator[list[int]]:
    """
    Yields the keys of `lengths` in batches, the shortest items first.

    # Parameters

    cells : The most that a batch may hold once it is padded. A longer item goes alone.
    padding : The most of those cells that may be padding.
    """
    batch: list[int] = []
    filled = 0
    for key in sorted(lengths, key=lengths.__getitem__):
        padded = lengths[key] * (len(batch) + 1)
        if batch and (padded > cells or padded - filled - lengths[key] > padding):
            yield batch
            batch, filled = [], 0
        batch.append(key)
        filled += lengths[key]
    if batch:
        yield batch
