"""A sentence to label, from JSON, raw text or a corpus file."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from more_itertools import spy

from clar_allennlp.corpus import Sentence, sentence_from_json, sentence_to_json
from clar_allennlp.corpus.jsonl import SURROGATE, parse_json_lines
from clar_allennlp.corpus.reading import parse_corpus
from clar_allennlp.files import CorpusError, StrPath, UserError, read_lines
from clar_allennlp.text.segmentation import Offsets, sentence_offsets, word_offsets

INPUT_FORMATS = ("text", "lines", "words", "jsonl", "conll")

Lines = Iterator[tuple[int, str]]

_LINES_TO_RECOGNISE = 50
_MOST_TITLE_LINES = 10  # before JSON; prose may quote some further down


@dataclass
class Request:
    language: str
    sentence: Sentence
    predicates_given: bool = False
    echo: dict[str, Any] = field(default_factory=dict)  # goes into the JSON answer as it is

    def to_json(self) -> dict[str, Any]:
        return {"language": self.language, **sentence_to_json(self.sentence), **self.echo}


def request_from_json(record: Any, language: str | None) -> Request:
    """`language` serves where the record names none."""
    if not isinstance(record, dict) or not {"sentence", "words"} & record.keys():
        raise UserError('expected a JSON object with "sentence" or "words"')
    language = record.get("language", language)
    if not isinstance(language, str):
        raise UserError('name the sentence\'s "language"')
    echo = {"id": record["id"]} if "id" in record else {}
    if echo and SURROGATE.search(json.dumps(echo, ensure_ascii=False, default=str)):
        raise UserError('"id" holds half of an escaped character')
    if "words" not in record:
        text = record["sentence"]
        if not isinstance(text, str):
            raise UserError('"sentence" must be text')
        if record.get("predicates") is not None:
            raise UserError('"predicates" are positions in "words", so give "words" too')
        request = _request_from_text(text, word_offsets(text, language), language)
        request.echo.update(echo)
        return request
    given = record.get("predicates") is not None or record.get("frames") is not None
    given = given and (record.get("annotated") is not False or bool(record.get("frames")))
    sentence = Sentence([]) if record["words"] == [] else sentence_from_json(record)
    return Request(language, sentence, given, {"words": record["words"], **echo})


def _request_from_text(text: str, offsets: Offsets, language: str) -> Request:
    words = [text[start:end] for start, end in offsets]
    request = request_from_json({"words": words}, language)
    request.echo.update(text=text, offsets=[list(pair) for pair in offsets])
    return request


def read_requests(
    path: StrPath, language: str | None, input_format: str | None = None, encoding: str = "utf-8"
) -> Iterator[Request]:
    """Streams a file; "-" is standard input. Its first lines tell the format, if none is named."""
    lines = read_lines(path, encoding)
    if input_format is None:
        input_format, lines = recognise_format(lines)
    yield from parse_requests(path, lines, language, input_format)


def parse_requests(
    path: StrPath, lines: Lines, language: str | None, input_format: str
) -> Iterator[Request]:
    if input_format == "jsonl":
        for number, request in parse_json_lines(
            path, lines, lambda r: request_from_json(r, language)
        ):
            request.sentence.line = number
            yield request
    elif language is None:
        raise UserError("name the input's language with --language")
    elif input_format == "conll":
        for sentence in parse_corpus(path, lines):
            marked = sentence.annotated or sentence.blind or bool(sentence.frames)
            yield Request(language, sentence, marked)
    else:
        for number, line in lines:
            try:
                yield from _requests_from_line(number, line, language, input_format)
            except UserError as error:
                raise CorpusError(path, number, str(error)) from None


def recognise_format(lines: Lines) -> tuple[str, Lines]:
    """Returns `conll`, `jsonl` or `text`, and all the lines again."""
    start, lines = spy(lines, _LINES_TO_RECOGNISE)
    return _recognise([line.strip() for _, line in start]), lines


def _recognise(lines: list[str]) -> str:
    if any(map(_starts_a_table, lines)):
        return "conll"
    content = [line for line in lines if line and not line.startswith("#")]
    # An array or an indented object counts too, so that it is refused and not labelled as text.
    starts = ("".join(content[first : first + 3]) for first in range(_MOST_TITLE_LINES + 1))
    return "jsonl" if any(re.match(r'\[?\s*\{\s*"', start) for start in starts) else "text"


def _starts_a_table(line: str) -> bool:
    cells = line.split()
    if line.count("\t") == 3 and cells[:1] == ["1"] and "_" in cells:  # UP 2.0
        return True
    return len(cells) >= 10 and cells[0] == "1" and (line.count("\t") >= 9 or "_" in cells)


def _requests_from_line(
    number: int, line: str, language: str, input_format: str
) -> Iterator[Request]:
    if input_format == "text":
        parts = list(sentence_offsets(line, language))
    elif input_format == "lines":
        parts = [word_offsets(line, language)]
    else:
        parts = [[word.span() for word in re.finditer(r"[^ \t]+", line)]]
    for offsets in filter(None, parts):
        first, last = offsets[0][0], offsets[-1][1]
        own = [(start - first, end - first) for start, end in offsets]
        request = _request_from_text(line[first:last], own, language)
        request.sentence.line = number
        request.echo.update(line=number, start=first)
        yield request
