"""Streams word vectors in the text format of MUSE, fastText and GloVe."""

import re
from collections.abc import Container, Iterator

import numpy
from allennlp.common.tqdm import Tqdm

from clar_allennlp.data.corpus_files import local_path
from clar_allennlp.files import CorpusError, read_lines

_HEADER = re.compile(r"\s*[0-9]+\s+([0-9]{1,9})\s*")
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,eE+-]*")


def read_vectors(
    path: str, first: int, wanted: Container[str], encoding: str = "utf-8"
) -> Iterator[tuple[str, numpy.ndarray]]:
    """Yields the `first` rows, and any later row whose word in lower case is `wanted`."""
    width = rows = 0
    for number, line in Tqdm.tqdm(read_lines(local_path(path), encoding), desc="reading vectors"):
        word, numbers = _split(line, width)
        if not word or (rows >= first and word.lower() not in wanted):
            continue
        if not width and (header := _HEADER.fullmatch(line)):
            width = int(header[1])  # its row count is wrong in a shortened file
            continue
        try:
            vector = numpy.array(numbers.split(), dtype=numpy.float32)
        except ValueError as error:
            if not width or word.startswith("#"):  # a title or a comment
                continue
            raise CorpusError(path, number, f"expected a word and numbers ({error})") from None
        if not width and len(vector) < 2:  # a title, which may end in a year
            continue
        if word.startswith("#") and len(vector) != width and (width or len(vector) < 3):
            continue  # a comment with numbers
        width = width or len(vector)
        if len(vector) != width:
            raise CorpusError(path, number, f"expected {width} numbers, but found {len(vector)}")
        if not numpy.isfinite(vector).all():
            raise CorpusError(path, number, "the vector holds a value that is not a finite number")
        rows += 1
        yield word, vector
    if not rows:
        raise CorpusError(path, None, "found no line with a word and its numbers")


def _split(line: str, width: int) -> tuple[str, str]:
    """Only a space or a tab separates. A word may hold spaces, unless a number follows one."""
    line = line.strip(" \t")
    word, tab, numbers = line.partition("\t")
    if tab:
        return word.strip(" "), numbers
    word, _, numbers = line.partition(" ")
    if numbers.count(" ") < width:
        return word, numbers
    cells = [cell for cell in line.split(" ") if cell]
    count = next((n for n, cell in enumerate(cells[1:], 1) if _NUMBER.fullmatch(cell)), 1)
    if len(cells) - count < width:  # a wrong number, and not part of a word
        return word, numbers
    return " ".join(cells[:count]), " ".join(cells[count:])
