"""Makes the sentences to label out of JSON records, raw text and corpus files."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any

from clar_allennlp.corpus import Sentence, sentence_from_json, sentence_to_json
from clar_allennlp.corpus.faults import ErrorHandler, report, warn_of_cycle
from clar_allennlp.corpus.jsonl import parse_json_lines
from clar_allennlp.corpus.reading import parse_corpus
from clar_allennlp.corpus.records import SURROGATE, JsonSentence
from clar_allennlp.corpus.sniffing import Lines, recognise_format
from clar_allennlp.files import CorpusError, StrPath, UserError, read_lines
from clar_allennlp.files.lines import UNDECODABLE, has_undecodable_bytes

INPUT_FORMATS = ("text", "lines", "words", "jsonl", "conll")

# One sentence, as raw text, as its words, as a JSON record, or as `read_corpus` gives it.
SentenceInput = str | list[str] | dict[str, Any] | Sentence


@dataclass
class Request:
    """
    A sentence to label. The labeller answers with the same request, its frames filled in.

    # Parameters

    language : The language of the text.
    sentence : The words, and whatever else the input said about them.
    predicates_given : Whether the sentence's frames are all its predicates. Otherwise the model
        finds predicates, and adds them to those that are there.
    """

    language: str
    sentence: Sentence
    predicates_given: bool = False

    def with_language(self) -> Sentence:
        """Return the sentence with `language` among its JSON keys."""
        return replace(self.sentence, extra={**self.sentence.extra, "language": self.language})

    def to_json(self) -> JsonSentence:
        """Return the predictor's output for this sentence."""
        return sentence_to_json(self.with_language())


def make_request(
    given: SentenceInput, language: str | None, on_cycle: Callable[[str], None] | None = None
) -> Request:
    """
    Turn one sentence into a request, or raise UserError if it has the wrong shape.

    # Parameters

    given : The sentence, in any form that `Labeller.label` takes.
    language : The language to use if the sentence names none.
    on_cycle : As in `sentence_from_json`.
    """
    if isinstance(given, Sentence):
        marked = given.predicates_given or given.extra.get("predicates") == []
        return Request(_own_language(given.extra, language), given, marked)
    if isinstance(given, str):
        language = _own_language({}, language)
        return Request(language, _split_sentence(given, language, {}))
    if isinstance(given, list):
        given = {"words": given}
    return _request_from_record(given, language, on_cycle)


def _own_language(record: dict[str, Any], default: str | None) -> str:
    language = record.get("language") or default
    if not isinstance(language, str):
        raise UserError('name the sentence\'s "language"')
    return language


def _request_from_record(
    record: Any, language: str | None, on_cycle: Callable[[str], None] | None
) -> Request:
    if not isinstance(record, dict) or not {"sentence", "words"} & record.keys():
        raise UserError('expected a JSON object with "sentence" or "words"')
    language = _own_language(record, language)
    if "id" in record and SURROGATE.search(
        json.dumps(record["id"], ensure_ascii=False, default=str)
    ):
        raise UserError('"id" holds half of an escaped character')
    if "words" in record:
        sentence = sentence_from_json(record, on_cycle=on_cycle)
        # An empty list of positions says that the sentence has no predicate.
        listed = record.get("predicates") is not None and record.get("annotated") is not False
        return Request(language, sentence, sentence.predicates_given or listed)
    if not isinstance(record["sentence"], str):
        raise UserError('"sentence" must be text')
    if record.get("predicates") is not None or record.get("frames"):
        raise UserError('predicates are positions in "words", so give "words" too')
    return Request(language, _split_sentence(record["sentence"], language, record))


def _split_sentence(text: str, language: str, record: dict[str, Any]) -> Sentence:
    return _sentence_of_text(text, _split_text(text, language, "lines")[0], record)


def _sentence_of_text(text: str, offsets: list[tuple[int, int]], keys: dict[str, Any]) -> Sentence:
    words = [text[start:end] for start, end in offsets]
    pairs = [list(pair) for pair in offsets]
    return sentence_from_json({"text": text, **keys, "words": words, "offsets": pairs})


def read_requests(
    path: StrPath,
    language: str | None,
    input_format: str | None = None,
    encoding: str = "utf-8",
    on_error: ErrorHandler | None = None,
) -> Iterator[Request]:
    """
    Stream the sentences of a file as requests. A fault raises CorpusError.

    # Parameters

    path : The file, or "-" for standard input.
    language : The language of the sentences that name none.
    input_format : One of `INPUT_FORMATS`. By default, the file's first lines tell it.
    encoding : The file's encoding.
    on_error : If given, it is told of each bad sentence, which is then skipped.
    """
    lines = read_lines(path, encoding, as_written=True, lenient=on_error is not None)
    if input_format is None:
        input_format, lines = recognise_format(lines)
    yield from parse_requests(path, lines, language, input_format, on_error)


def parse_requests(
    path: StrPath,
    lines: Lines,
    language: str | None,
    input_format: str,
    on_error: ErrorHandler | None = None,
) -> Iterator[Request]:
    """Do what `read_requests` does, for a caller that has the file's numbered lines."""
    if input_format not in INPUT_FORMATS:
        raise UserError(f"the input's format must be one of {', '.join(INPUT_FORMATS)}")
    if input_format == "jsonl":
        return _parse_records(path, lines, language, on_error)
    if language is None:
        raise UserError("name the input's language with --language")
    if input_format == "conll":
        return (make_request(s, language) for s in parse_corpus(path, lines, on_error=on_error))
    return _parse_text(path, lines, language, input_format, on_error)


def _parse_records(
    path: StrPath, lines: Lines, language: str | None, on_error: ErrorHandler | None
) -> Iterator[Request]:
    for number, record in parse_json_lines(path, lines, lambda value: value, on_error):
        try:
            request = _request_from_record(record, language, partial(warn_of_cycle, path, number))
        except UserError as error:
            report(CorpusError(path, number, str(error)), on_error)
        else:
            request.sentence.line = number
            yield request


def _parse_text(
    path: StrPath, lines: Lines, language: str, input_format: str, on_error: ErrorHandler | None
) -> Iterator[Request]:
    from clar_allennlp.text.line_breaks import unwrap

    for group in unwrap(lines) if input_format == "text" else ([line] for line in lines):
        text = "\n".join(line for _, line in group)
        line_starts = list(accumulate((len(line) + 1 for _, line in group), initial=0))
        for offsets in _split_text(text, language, input_format):
            first, last = (offsets[0][0], offsets[-1][1]) if offsets else (0, 0)
            row = bisect_right(line_starts, first) - 1
            place = {"line": group[row][0], "start": first - line_starts[row]}
            own = [(start - first, end - first) for start, end in offsets]
            try:
                if has_undecodable_bytes(text[first:last]):
                    raise UserError(UNDECODABLE)
                sentence = _sentence_of_text(text[first:last], own, place)
            except UserError as error:
                report(CorpusError(path, place["line"], str(error)), on_error)
                if input_format == "text":
                    continue
                sentence = _sentence_of_text("", [], place)  # so that the output stays parallel
            sentence.line = place["line"]
            yield Request(language, sentence)


def _split_text(text: str, language: str, input_format: str) -> list[list[tuple[int, int]]]:
    """Return the offsets of each sentence's words. Only the format `text` looks for sentences."""
    if input_format == "words":
        return [[word.span() for word in re.finditer(r"[^ \t]+", text)]]
    from clar_allennlp.text.segmentation import sentence_offsets, word_offsets

    # The libraries take only valid text. A bad byte is most often a letter of another encoding.
    text = SURROGATE.sub("x", text)
    if input_format == "lines":
        return [word_offsets(text, language)]
    return list(sentence_offsets(text, language))
