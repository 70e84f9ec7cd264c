"""Lays out the pieces of sentences of any length as the batches that a transformer can read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy

from clar_allennlp.text.similar_lengths import similar_lengths


class WindowBatch(NamedTuple):
    """One call of a transformer, and where its output belongs."""

    ids: numpy.ndarray  # (windows, length): piece ids, with special tokens and padding
    mask: numpy.ndarray  # (windows, length): false for padding
    kept: numpy.ndarray  # (pieces,): the cells of the flattened output that are used
    places: numpy.ndarray  # (pieces,): their places among the pieces of all the sentences


class Windows(NamedTuple):
    """What one transformer can read: a sequence of `size` pieces between its special tokens."""

    prefix: list[int]
    suffix: list[int]
    size: int
    padding_id: int

    def batches(
        self, sentences: Sequence[numpy.ndarray], cells: int, padding: float = numpy.inf
    ) -> Iterator[WindowBatch]:
        """
        Yields batches of similar lengths that together give a vector for each piece, once.

        # Parameters

        sentences : The piece ids of each sentence, without special tokens.
        cells, padding : The most pieces in a batch once it is padded, and the most padding.
        """
        windows, first_place = [], 0
        for ids in sentences:
            for start, first, end in self._cut(len(ids)):
                places = numpy.arange(first_place + first, first_place + end)
                windows.append((ids[start : start + self.size], first - start, places))
            first_place += len(ids)
        before, specials = len(self.prefix), len(self.prefix) + len(self.suffix)
        lengths = {index: len(ids) + specials for index, (ids, _, _) in enumerate(windows)}
        for batch in similar_lengths(lengths, cells, padding):
            sizes = numpy.array([lengths[index] for index in batch])
            padded = numpy.full((len(batch), sizes.max()), self.padding_id, numpy.int64)
            kept = []
            for row, index in enumerate(batch):
                ids, skipped, places = windows[index]
                padded[row, :before] = self.prefix
                padded[row, before : before + len(ids)] = ids
                padded[row, before + len(ids) : sizes[row]] = self.suffix
                kept.append(row * padded.shape[1] + before + skipped + numpy.arange(len(places)))
            mask = numpy.arange(padded.shape[1]) < sizes[:, None]
            all_places = numpy.concatenate([windows[index][2] for index in batch])
            yield WindowBatch(padded, mask, numpy.concatenate(kept), all_places)

    def _cut(self, length: int) -> Iterator[tuple[int, int, int]]:
        """
        Covers a sentence with half-overlapping windows. Yields each window's start, and the first
        piece and the end of the stretch for which it has more context than its neighbours.
        """
        starts = [*range(0, length - self.size, self.size // 2), max(length - self.size, 0)]
        done = 0
        for start, following in zip(starts, [*starts[1:], None], strict=True):
            end = length if following is None else (following + start + self.size) // 2
            yield start, done, end
            done = end
