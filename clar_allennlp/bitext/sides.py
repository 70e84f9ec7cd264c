"""Reads two sentence-parallel files and their links, in chunks that any process can parse."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat

import numpy
from more_itertools import chunked, flatten, nth

from clar_allennlp.alignment.links import LinkFile, LinkLine
from clar_allennlp.alignment.mismatches import PairRange, shifted_stretches
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.spool import Spool
from clar_allennlp.alignment.workers import CHUNK_PAIRS, progress
from clar_allennlp.bitext.passages import Passage, read_passages
from clar_allennlp.corpus import Sentence, read_corpus
from clar_allennlp.files import CorpusError, StrPath, UserError, read_lines
from clar_allennlp.files.limits import MAX_ARGUMENTS, over_limit


@dataclass
class ParallelFile:
    """Names one side's file, and says how to read it."""

    path: StrPath
    language: str | None = None
    words: StrPath | None = None  # the UD file of a UP 2.0 corpus
    at_spaces: bool = True  # else plain text is split by its language's rules


class StoredSide:
    """One side's sentences, read once and kept on disk in parts of a chunk's size."""

    def __init__(self, file: ParallelFile, encoding: str) -> None:
        self.path = file.path
        self.lengths = array("l")  # of each sentence, roughly in characters
        self.filled = 0  # how many sentences there are, without the blank lines at the end
        self.split_by_rules = False
        self.parts = Spool(self._read(file, encoding))
        if not self.filled:
            raise CorpusError(file.path, None, "no sentences found")

    def _read(self, file: ParallelFile, encoding: str) -> Iterator[Passage | list[Sentence]]:
        parts: Iterable[Passage | list[Sentence]]
        if file.words is None:
            text_format = "words" if file.at_spaces else "lines"
            parts = read_passages(
                file.path, CHUNK_PAIRS, file.language or "xx", text_format, encoding
            )
        else:
            sentences = read_corpus(file.path, words=file.words, encoding=encoding)
            parts = chunked(sentences, CHUNK_PAIRS)
        with progress("reading", None) as bar:
            for part in parts:
                if isinstance(part, Passage):
                    filled, lengths = part.filled(), part.lengths
                    self.split_by_rules = part.input_format == "lines"
                else:
                    filled, lengths = len(part), [sum(map(len, s.words)) for s in part]
                if filled:
                    self.filled = len(self.lengths) + filled
                self.lengths.extend(lengths)
                bar.update(len(part))
                yield part

    def has_predicates(self) -> bool:
        """Tells whether the file marks a predicate anywhere."""
        return any(sentence.frames for sentence in flatten(self.parts))

    def place_of(self, index: int) -> str:
        """Gives `path:line` for the sentence with that number, which counts from 0."""
        sentences = list(nth(self.parts, index // CHUNK_PAIRS, []))
        return f"{self.path}:{sentences[index % CHUNK_PAIRS].line}"


@dataclass
class _Chunk:
    """Both sides of some sentence pairs in a row. Iterating it parses them."""

    paths: list[StrPath]
    sides: Sequence[Iterable[Sentence]]
    links: Sequence[LinkLine | None]  # for each pair

    def __iter__(self) -> Iterator[SentencePair]:
        # Plain text may go on with blank lines.
        for line, source, target in zip(self.links, *self.sides, strict=False):
            for path, sentence in zip(self.paths, (source, target), strict=True):
                if any(len(frame.arguments) > MAX_ARGUMENTS for frame in sentence.frames):
                    cause = over_limit(MAX_ARGUMENTS, "arguments for one predicate")
                    raise CorpusError(path, sentence.line, cause)
            if line is None:
                yield SentencePair(source, target)
            else:
                sure, possible = line.parse(len(source.words), len(target.words))
                yield SentencePair(source, target, sure + possible)


class ParallelText:
    """
    Two files with equally many sentences. Iterating it gives chunks of `SentencePair`s.

    Each file is read only once, so a pipe will do, and their sizes are checked before any long
    work.

    # Parameters

    source, target : `ParallelFile`
        The text and its translation.
    links : `StrPath`, optional
        A file of word links. Without it, the pairs' `links` are None.
    links_base : `int`, optional
        The position of a sentence's first word in that file.
    encoding : `str`, optional (default = `"utf-8"`)
        The text encoding of all the files.
    """

    def __init__(
        self,
        source: ParallelFile,
        target: ParallelFile,
        links: StrPath | None = None,
        links_base: int | None = None,
        encoding: str = "utf-8",
    ) -> None:
        self.sides = first, second = StoredSide(source, encoding), StoredSide(target, encoding)
        self.size = max(first.filled, second.filled)
        if self.size > min(len(first.lengths), len(second.lengths)):
            message = (
                f"the files are not parallel: {source.path} has {first.filled:,} sentence(s), "
                f"and {target.path} has {second.filled:,}"
            )
            if shifted := self.shifted_stretches():
                message += f"; they seem to part {self.near(shifted[0].start)}"
            raise UserError(message)
        self._links = None
        if links is not None:
            self._links = LinkFile(links, read_lines(links, encoding), self.size, links_base)

    def __iter__(self) -> Iterator[Iterable[SentencePair]]:
        lines = repeat(None, self.size) if self._links is None else self._links
        source, target = self.sides
        for links, *sides in zip(
            chunked(lines, CHUNK_PAIRS), source.parts, target.parts, strict=False
        ):
            yield _Chunk([source.path, target.path], sides, links)

    def pairs(self, start: int, end: int) -> list[SentencePair]:
        """Gives the sentence pairs from `start` to before `end`, parsing only their chunks."""
        skipped_chunks, first = divmod(start, CHUNK_PAIRS)
        later_pairs = flatten(islice(self, skipped_chunks, None))
        return list(islice(later_pairs, first, first + end - start))

    def shifted_stretches(self) -> list[PairRange]:
        """Finds where the sentences' lengths show the two files to be out of step."""
        return shifted_stretches(*(numpy.array(side.lengths[: self.size]) for side in self.sides))

    def near(self, index: int) -> str:
        """Names the sentence pair with that number, which counts from 0, for a message."""
        source, target = (side.place_of(index) for side in self.sides)
        return f"near sentence {index + 1:,} ({source} and {target})"
