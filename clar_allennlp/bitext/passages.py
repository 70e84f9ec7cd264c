"""Cuts a file into runs of whole sentences without parsing it, so that any process can."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from more_itertools import chunked, ilen, rstrip

from clar_allennlp.corpus import Sentence
from clar_allennlp.corpus.blocks import starts_sentence
from clar_allennlp.corpus.sniffing import recognise_format
from clar_allennlp.files import CorpusError, StrPath, read_lines
from clar_allennlp.files.limits import MAX_SENTENCE_CHARACTERS, over_limit
from clar_allennlp.text.requests import parse_requests

_PLAIN = ("words", "lines")


@dataclass
class Passage:
    path: StrPath
    language: str
    input_format: str
    first_line: int
    text: str
    size: int

    def __len__(self) -> int:
        return self.size

    def filled(self) -> int:
        """Its size without the blank lines at the end of plain text."""
        if self.input_format not in _PLAIN:
            return self.size
        return ilen(rstrip(self.text.split("\n"), lambda line: not line.strip()))

    def __iter__(self) -> Iterator[Sentence]:
        lines = enumerate(self.text.split("\n"), self.first_line)
        requests = parse_requests(self.path, lines, self.language, self.input_format)
        sentences = (request.sentence for request in requests)
        if self.input_format not in _PLAIN:
            return sentences
        # A blank line of text is a sentence too, or the later ones would get wrong partners.
        by_line = {sentence.line: sentence for sentence in sentences}
        numbers = range(self.first_line, self.first_line + self.size)
        return (by_line.get(n) or Sentence([], annotated=False, line=n) for n in numbers)


def read_passages(
    path: StrPath, size: int, language: str, text_format: str, encoding: str
) -> Iterator[Passage]:
    """Plain text has a sentence on each line, and is read as `text_format`: `words` or `lines`."""
    input_format, lines = recognise_format(read_lines(path, encoding))
    if input_format == "text":
        input_format = text_format
    first_line = 1
    for sentences in chunked(_sentence_texts(path, lines, input_format), size):
        text = "\n".join(sentences)
        yield Passage(path, language, input_format, first_line, text, len(sentences))
        first_line += text.count("\n") + 1


def _sentence_texts(
    path: StrPath, lines: Iterable[tuple[int, str]], input_format: str
) -> Iterator[str]:
    """Every line goes with one sentence."""
    if input_format in _PLAIN:
        yield from (line for _, line in lines)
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
