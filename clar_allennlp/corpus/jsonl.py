"""JSON Lines: one record on each line."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from clar_allennlp.corpus.blocks import SENTENCE_ID
from clar_allennlp.corpus.conllu import plain_table
from clar_allennlp.corpus.faults import ErrorHandler, report, warn_of_cycle
from clar_allennlp.corpus.records import SURROGATE, sentence_from_json, sentence_to_json
from clar_allennlp.corpus.sentence import Sentence
from clar_allennlp.corpus.source_rows import CONLLU_KEY
from clar_allennlp.files import CorpusError, StrPath, UserError
from clar_allennlp.files.lines import UNDECODABLE, has_undecodable_bytes

T = TypeVar("T")

_TEXT_COMMENT = re.compile(r"^#\s*text\s*=(.*)", re.MULTILINE)


def parse_json_lines(
    path: StrPath,
    lines: Iterable[tuple[int, str]],
    convert: Callable[[Any], T],
    on_error: ErrorHandler | None = None,
) -> Iterator[tuple[int, T]]:
    """
    Parse each line that is neither blank nor a `#` comment. Any other text is an error, even at
    the top of the file, because it may be a sentence and not a title.

    # Parameters

    path : The file's name, for error messages.
    lines : Its numbered lines.
    convert : Turns a line's JSON value into the result. Its UserError gets the file and line.
    on_error : If given, it is told of each bad line, which is then skipped.

    # Returns

    Each line's number and converted value.
    """
    for number, line in lines:
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            if has_undecodable_bytes(line):
                raise UserError(UNDECODABLE)
            value = convert(json.loads(line))
        except UserError as error:
            report(CorpusError(path, number, str(error)), on_error)
        except (ValueError, RecursionError) as error:
            report(CorpusError(path, number, _why_not_json(line, error)), on_error)
        else:
            yield number, value


def _why_not_json(line: str, error: Exception) -> str:
    expected = "expected one whole JSON object on the line"
    if set(line).isdisjoint("{}[]"):
        return f"{expected}, as on others, but found plain text; put # before a title"
    return f"{expected} ({getattr(error, 'msg', error)})"


def parse_jsonl(
    path: StrPath, lines: Iterable[tuple[int, str]], on_error: ErrorHandler | None = None
) -> Iterator[Sentence]:
    """Yield the sentence on each line. The parameters are those of `parse_json_lines`."""
    for number, record in parse_json_lines(path, lines, lambda value: value, on_error):
        try:
            sentence = sentence_from_json(record, on_cycle=partial(warn_of_cycle, path, number))
        except UserError as error:
            report(CorpusError(path, number, str(error)), on_error)
        else:
            sentence.line = number
            yield sentence


def format_jsonl(sentence: Sentence, number: int) -> str:
    """Return the line of the file's `number`th sentence, with its line break."""
    record = sentence_to_json(sentence)
    for key, value in _treebank_keys(sentence, number).items():
        record.setdefault(key, value)
    line = json.dumps(record, ensure_ascii=False)
    return (json.dumps(record) if SURROGATE.search(line) else line) + "\n"


def _treebank_keys(sentence: Sentence, number: int) -> dict[str, Any]:
    """`id`, `text` and the lines of a sentence whose source says more than its record does."""
    source = sentence.source
    if source is None or ("PLEMMA" in source.columns and not source.text.startswith("#")):
        return {}
    keys: dict[str, Any] = {}
    for key, pattern in (("id", SENTENCE_ID), ("text", _TEXT_COMMENT)):
        if match := pattern.search(source.text):
            keys[key] = match[1].strip()
    table = plain_table(sentence, number)
    return keys | {CONLLU_KEY: [*table.comments, *map("\t".join, table.rows)]}
