"""Reads two sentence-parallel files and their links, in chunks that any process can parse."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from more_itertools import chunked, rstrip

from clar_allennlp.alignment.aligner import CHUNK_PAIRS, progress
from clar_allennlp.alignment.links import LinkFile, LinkLine
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.spool import Spool
from clar_allennlp.corpus import CorpusError, Sentence, StrPath, UserError, read_corpus, read_lines
from clar_allennlp.corpus.blocks import starts_sentence
from clar_allennlp.corpus.limits import MAX_ARGUMENTS, MAX_SENTENCE_CHARACTERS, over_limit
from clar_allennlp.data.requests import parse_requests, recognise_format


@dataclass
class ParallelFile:
    path: StrPath
    language: str | None = None  # with one, plain text is split by its rules, and not at spaces
    words: StrPath | None = None  # the UD file of a UP 2.0 corpus


@dataclass
class _Passage:
    """Whole sentences, still as text."""

    file: ParallelFile
    input_format: str
    first_line: int
    text: str
    size: int

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[Sentence]:
        lines = enumerate(self.text.split("\n"), self.first_line)
        requests = parse_requests(
            self.file.path, lines, self.file.language or "", self.input_format
        )
        sentences = (request.sentence for request in requests)
        if self.input_format in ("conll", "jsonl"):
            return sentences
        # A blank line of text is a sentence too, or the later ones would get wrong partners.
        by_line = {sentence.line: sentence for sentence in sentences}
        numbers = range(self.first_line, self.first_line + self.size)
        return (by_line.get(n) or Sentence([], annotated=False, line=n) for n in numbers)


@dataclass
class _Chunk:
    paths: tuple[StrPath, StrPath]
    sources: Iterable[Sentence]
    targets: Iterable[Sentence]
    links: list[LinkLine] | None

    def __iter__(self) -> Iterator[SentencePair]:
        for index, pair in enumerate(zip(self.sources, self.targets, strict=True)):
            for path, sentence in zip(self.paths, pair, strict=True):
                if any(len(frame.arguments) > MAX_ARGUMENTS for frame in sentence.frames):
                    cause = over_limit(MAX_ARGUMENTS, "arguments for one predicate")
                    raise CorpusError(path, sentence.line, cause)
            if self.links is None:
                yield SentencePair(*pair)
            else:
                sure, possible = self.links[index].parse(*(len(side.words) for side in pair))
                yield SentencePair(*pair, sure + possible)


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
        if [source.path, target.path, links].count("-") > 1:
            raise UserError("only one of the files can be standard input")
        self.paths = source.path, target.path
        self._sizes = [0, 0]
        self._sides = [
            Spool(self._read(file, side, encoding)) for side, file in enumerate((source, target))
        ]
        self.size = self._sizes[0]
        if self._sizes[1] != self.size:
            raise UserError(
                f"the files are not parallel: {source.path} has {self.size:,} sentence(s), "
                f"and {target.path} has {self._sizes[1]:,}"
            )
        self._links = None
        if links is not None:
            self._links = LinkFile(links, read_lines(links, encoding), self.size, links_base)

    def _read(
        self, file: ParallelFile, side: int, encoding: str
    ) -> Iterator[_Passage | list[Sentence]]:
        parts: Iterable[_Passage | list[Sentence]]
        if file.words is None:
            parts = _passages(file, encoding)
        else:
            parts = chunked(
                read_corpus(file.path, words=file.words, encoding=encoding), CHUNK_PAIRS
            )
        with progress("reading", self._sizes[0] or None) as bar:
            for part in parts:
                self._sizes[side] += len(part)
                bar.update(len(part))
                yield part
        if not self._sizes[side]:
            raise CorpusError(file.path, None, "no sentences found")

    def require_predicates(self, side: int) -> None:
        if not any(s.frames for part in self._sides[side] for s in part):
            cause = "it has no roles; to label it, pass --archive ARCHIVE --languages L1 L2"
            raise CorpusError(self.paths[side], None, cause)

    def __iter__(self) -> Iterator[Iterable[SentencePair]]:
        lines = None if self._links is None else iter(self._links)
        for sources, targets in zip(*self._sides, strict=True):
            links = None if lines is None else list(islice(lines, len(sources)))
            yield _Chunk(self.paths, sources, targets, links)


def _passages(file: ParallelFile, encoding: str) -> Iterator[_Passage]:
    input_format, lines = recognise_format(read_lines(file.path, encoding))
    if input_format == "text":
        input_format = "words" if file.language is None else "lines"
    first_line = 1
    for sentences in chunked(_sentence_texts(file.path, lines, input_format), CHUNK_PAIRS):
        text = "\n".join(sentences)
        yield _Passage(file, input_format, first_line, text, len(sentences))
        first_line += text.count("\n") + 1


def _sentence_texts(
    path: StrPath, lines: Iterable[tuple[int, str]], input_format: str
) -> Iterator[str]:
    """Every line goes with one sentence, except for blank ones at the end of plain text."""
    if input_format in ("words", "lines"):
        yield from rstrip((line for _, line in lines), lambda line: not line.strip())
        return
    starts = starts_sentence if input_format == "conll" else _starts_object
    own: list[str] = []
    started, size = False, 0
    for number, line in lines:
        if starts(line):
            if started:
                yield "\n".join(own)
                own, size = [], 0
            started = True
        own.append(line)
        size += len(line) + 1
        if size > MAX_SENTENCE_CHARACTERS:
            raise CorpusError(path, number, over_limit(MAX_SENTENCE_CHARACTERS, "characters"))
    if started:
        yield "\n".join(own)


def _starts_object(line: str) -> bool:
    return line.lstrip().startswith("{")
