"""Streams word vectors in the text format of MUSE, fastText and GloVe."""

from collections.abc import Container, Iterator

import numpy
from allennlp.common.tqdm import Tqdm

from clar_allennlp.corpus import CorpusError, read_lines
from clar_allennlp.data.reader import local_path


def read_vectors(
    path: str, first: int, wanted: Container[str], encoding: str = "utf-8"
) -> Iterator[tuple[str, numpy.ndarray]]:
    """The `first` rows, and any later row whose word in lower case is `wanted`."""
    width = None
    rows = 0
    for number, line in Tqdm.tqdm(read_lines(local_path(path), encoding), desc="reading vectors"):
        # Only a space or a tab separates: a word may hold a no-break space.
        word, _, numbers = line.replace("\t", " ").strip(" ").partition(" ")
        if not word:
            continue
        if width is None and word.isdecimal() and numbers.strip().isdecimal():
            width = int(numbers)  # the header; its row count is wrong in a shortened file
            continue
        rows += 1
        if rows > first and word.lower() not in wanted:
            continue
        try:
            vector = numpy.array(numbers.split(), dtype=numpy.float32)
        except ValueError as error:
            if width is None:  # a title or a comment
                rows -= 1
                continue
            raise CorpusError(path, number, f"expected a word and numbers ({error})") from None
        if width is None and not len(vector):
            rows -= 1
            continue
        width = width or len(vector)
        if len(vector) != width:
            raise CorpusError(path, number, f"expected {width} numbers, but found {len(vector)}")
        if not numpy.isfinite(vector).all():
            raise CorpusError(path, number, "the vector holds a value that is not a finite number")
        yield word, vector
    if not rows:
        raise CorpusError(path, None, "found no line with a word and its numbers")
