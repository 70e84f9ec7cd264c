"""Reads two sentence-parallel files and their links, in chunks that any process can parse."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

from more_itertools import chunked, flatten

from clar_allennlp.alignment.aligner import CHUNK_PAIRS, progress
from clar_allennlp.alignment.links import LinkFile, LinkLine
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.spool import Spool
from clar_allennlp.bitext.passages import Passage, read_passages
from clar_allennlp.corpus import Sentence, read_corpus
from clar_allennlp.files import CorpusError, StrPath, UserError, read_lines
from clar_allennlp.files.limits import MAX_ARGUMENTS, over_limit


@dataclass
class ParallelFile:
    path: StrPath
    language: str | None = None
    words: StrPath | None = None  # the UD file of a UP 2.0 corpus
    at_spaces: bool = True  # else plain text is split by its language's rules


class _Side:
    def __init__(self, file: ParallelFile, encoding: str) -> None:
        self.path = file.path
        self.filled = self.size = 0  # without blank lines at the end, and with them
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
                filled = len(part)
                if isinstance(part, Passage):
                    filled, self.split_by_rules = part.filled(), part.input_format == "lines"
                self.filled = self.size + filled if filled else self.filled
                self.size += len(part)
                bar.update(len(part))
                yield part

    def has_predicates(self) -> bool:
        return any(sentence.frames for sentence in flatten(self.parts))


@dataclass
class _Chunk:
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
    """Reads each file once, so a pipe will do, and checks their lengths before any long work."""

    def __init__(
        self,
        source: ParallelFile,
        target: ParallelFile,
        links: StrPath | None = None,
        links_base: int | None = None,
        encoding: str = "utf-8",
    ) -> None:
        self.sides = first, second = _Side(source, encoding), _Side(target, encoding)
        self.size = max(first.filled, second.filled)
        if self.size > min(first.size, second.size):
            raise UserError(
                f"the files are not parallel: {source.path} has {first.filled:,} sentence(s), "
                f"and {target.path} has {second.filled:,}"
            )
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
