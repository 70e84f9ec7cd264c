"""Cuts a file into runs of whole sentences without parsing it, so that any process can."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from more_itertools import chunked, ilen, rstrip

from clar_allennlp.corpus import Sentence
from clar_allennlp.corpus.blocks import COLUMNS_COMMENT, precedes_sentence, starts_sentence
from clar_allennlp.corpus.sniffing import recognise_format
from clar_allennlp.files import CorpusError, StrPath, read_lines
from clar_allennlp.files.limits import MAX_SENTENCE_CHARACTERS, over_limit
from clar_allennlp.text.requests import parse_requests

_PLAIN = ("words", "lines")
_WORD_CELL = re.compile(r"\n *[0-9]+[\t ]+(\S+)")
# The value runs to the next key, or to the end of the line.
_WORDS_VALUE = re.compile(r'"(?:words|sentence)"\s*:(.*?)(?:\w"\s*:|$)', re.MULTILINE)
_ESCAPE = re.compile(r"\\u....")


@dataclass
class Passage:
    """The unparsed text of some sentences in a row. Iterating it parses them."""

    path: StrPath
    language: str
    input_format: str
    first_line: int
    text: str
    lengths: list[int]  # of each sentence, roughly in characters
    header: str = ""  # the comment of an earlier passage that names the columns

    def __len__(self) -> int:
        return len(self.lengths)

    def filled(self) -> int:
        """Counts the sentences without the blank lines at the end of plain text."""
        if self.input_format not in _PLAIN:
            return len(self)
        return ilen(rstrip(self.text.split("\n"), lambda line: not line.strip()))

    def __iter__(self) -> Iterator[Sentence]:
        header = [self.header] if self.header else []
        lines = enumerate(header + self.text.split("\n"), self.first_line - len(header))
        requests = parse_requests(self.path, lines, self.language, self.input_format)
        sentences = (request.sentence for request in requests)
        if self.input_format not in _PLAIN:
            return sentences
        # A blank line of text is a sentence too, or the later ones would get wrong partners.
        by_line = {sentence.line: sentence for sentence in sentences}
        numbers = range(self.first_line, self.first_line + len(self))
        return (by_line.get(n) or Sentence([], annotated=False, line=n) for n in numbers)


def read_passages(
    path: StrPath, size: int, language: str, text_format: str, encoding: str
) -> Iterator[Passage]:
    """
    Reads a file of any format in passages of `size` sentences.

    Plain text has a sentence on each line. It is split at spaces if `text_format` is `words`, and
    by the rules of `language` if that is `lines`.
    """
    input_format, lines = recognise_format(read_lines(path, encoding))
    if input_format == "text":
        input_format = text_format
    first_line, header = 1, ""
    for sentences in chunked(_sentence_texts(path, lines, input_format), size):
        text = "\n".join(sentences)
        lengths = [_length(sentence, input_format) for sentence in sentences]
        yield Passage(path, language, input_format, first_line, text, lengths, header)
        if input_format == "conll" and "global.columns" in text:
            header = [header, *(match[0] for match in COLUMNS_COMMENT.finditer(text))][-1]
        first_line += text.count("\n") + 1


def _sentence_texts(
    path: StrPath, lines: Iterable[tuple[int, str]], input_format: str
) -> Iterator[str]:
    """Yields the text of each sentence, so that every line goes with exactly one."""
    if input_format in _PLAIN:
        yield from (line for _, line in lines)
        return
    starts = starts_sentence if input_format == "conll" else _starts_object
    own: list[str] = []
    started, size = False, 0
    for number, line in lines:
        if starts(line):
            if started:
                end = len(own)
                while precedes_sentence(own[end - 1]):  # it stops at the last word's row
                    end -= 1
                yield "\n".join(own[:end])
                own, size = own[end:], 0
            started = True
        own.append(line)
        size += len(line) + 1
        if size > MAX_SENTENCE_CHARACTERS:
            raise CorpusError(path, number, over_limit(MAX_SENTENCE_CHARACTERS, "characters"))
    if started:
        yield "\n".join(own)


def _length(text: str, input_format: str) -> int:
    """Estimates the characters in a sentence's words, in a small part of the time to parse it."""
    if input_format == "conll":
        text = "".join(_WORD_CELL.findall("\n" + text))
    elif input_format == "jsonl" and (words := _WORDS_VALUE.search(text)):
        text = _ESCAPE.sub("?", words[1]).replace('"', "")
    return len(text)


def _starts_object(line: str) -> bool:
    return line.lstrip().startswith("{")
