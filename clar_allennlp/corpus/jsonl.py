"""JSON Lines in the shape of the predictor's output, one sentence a line."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from sys import intern
from typing import Any, TypeVar
from unicodedata import normalize

from clar_allennlp.corpus.sentence import COLUMNS, Argument, Frame, Sentence
from clar_allennlp.corpus.trees import find_cycle
from clar_allennlp.files import CorpusError, StrPath, UserError
from clar_allennlp.files.limits import MAX_PREDICATES, MAX_WORDS, over_limit

T = TypeVar("T")

SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can escape one, but no file can hold it


def sentence_to_json(sentence: Sentence) -> dict[str, Any]:
    """`words`, `frames` and the columns with values; a predicted one only where it differs."""
    record: dict[str, Any] = {
        "words": sentence.words,
        "frames": [
            {
                "predicate": frame.predicate,
                "sense": frame.sense,
                "arguments": [_argument_to_json(argument) for argument in frame.arguments],
            }
            for frame in sentence.frames
        ],
    }
    for name in COLUMNS:
        gold, predicted = getattr(sentence, name), getattr(sentence, f"predicted_{name}")
        if gold is not None:
            record[name] = gold
        if predicted != gold:
            record[f"predicted_{name}"] = predicted
    if not sentence.annotated:
        record["annotated"] = False
    return record


def _argument_to_json(argument: Argument) -> dict[str, Any]:
    record: dict[str, Any] = {"role": argument.role, "head": argument.head}
    if argument.span is not None:
        record["span"] = list(argument.span)
    if argument.score is not None:
        record["score"] = argument.score
    return record


def format_jsonl(sentence: Sentence) -> str:
    return json.dumps(sentence_to_json(sentence), ensure_ascii=False) + "\n"


def parse_jsonl(path: StrPath, lines: Iterable[tuple[int, str]]) -> Iterator[Sentence]:
    for number, sentence in parse_json_lines(path, lines, sentence_from_json):
        sentence.line = number
        yield sentence


def parse_json_lines(
    path: StrPath, lines: Iterable[tuple[int, str]], convert: Callable[[Any], T]
) -> Iterator[tuple[int, T]]:
    """Each line's number and converted value. A UserError from `convert` gets file and line."""
    in_title = True
    for number, line in lines:
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        in_title = in_title and not {*"{}[]"} & {*line}
        if in_title:
            continue
        try:
            value = convert(json.loads(line))
        except UserError as error:
            raise CorpusError(path, number, str(error)) from None
        except (ValueError, RecursionError) as error:
            cause = f"expected one whole JSON object on the line ({getattr(error, 'msg', error)})"
            raise CorpusError(path, number, cause) from None
        yield number, value


def sentence_from_json(record: Any) -> Sentence:
    """
    The inverse of `sentence_to_json`; a wrong shape raises UserError and other keys are ignored.

    Without `frames` the sentence is unannotated, and `predicates` may mark positions.
    """
    words = _strings(_object(record, "a sentence").get("words"), "words")
    size = len(words)
    if not words:
        raise UserError('"words" is empty')
    if size > MAX_WORDS:
        raise UserError(over_limit(MAX_WORDS, "words"))
    annotated = record.get("frames") is not None and record.get("annotated") is not False
    sentence = Sentence(words, _frames(record, size), annotated=annotated)
    for name in COLUMNS:
        gold = _column(record, name, size)
        other = f"predicted_{name}"
        setattr(sentence, name, gold)
        setattr(sentence, other, _column(record, other, size) if other in record else copy(gold))
    return sentence


def _column(record: dict[str, Any], name: str, size: int) -> list[str] | list[int] | None:
    values = record.get(name)
    if values is None:
        return None
    if len(_list(values, name)) != size:
        raise UserError(f'"{name}" has {len(values)} items for {size} words')
    if not name.endswith("heads"):
        return _strings(values, name)
    heads = [_position(value, name, size, lowest=-1) for value in values]
    if (looped := find_cycle(heads)) is not None:
        raise UserError(f'"{name}" has a cycle: the word at {looped} is its own ancestor')
    return heads


def _frames(record: dict[str, Any], size: int) -> list[Frame]:
    if record.get("frames") is not None:
        frames = [_frame(item, size) for item in _list(record["frames"], "frames")]
    else:
        positions = _optional_list(record, "predicates")
        frames = [Frame(_position(item, "predicates", size)) for item in positions]
    if len(frames) > MAX_PREDICATES:
        raise UserError(over_limit(MAX_PREDICATES, "predicates"))
    if len({frame.predicate for frame in frames}) < len(frames):
        raise UserError("a word is given as a predicate twice")
    return sorted(frames, key=lambda frame: frame.predicate)


def _frame(record: Any, size: int) -> Frame:
    sense = _object(record, "a frame").get("sense")
    return Frame(
        _position(record.get("predicate"), "predicate", size),
        None if sense is None else _label(sense, "sense"),
        [_argument(item, size) for item in _optional_list(record, "arguments")],
    )


def _argument(record: Any, size: int) -> Argument:
    role = _label(_object(record, "an argument").get("role"), "role")
    argument = Argument(role, _position(record.get("head"), "head", size))
    if span := [_position(item, "span", size) for item in _optional_list(record, "span")]:
        if len(span) != 2 or span[0] > span[1]:
            raise _wrong('"span"', "[first, last]", span)
        argument.span = (span[0], span[1])
    argument.score = record.get("score")
    if type(argument.score) not in (int, float, type(None)):
        raise _wrong('"score"', "a number", argument.score)
    return argument


def _object(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _wrong(what, "a JSON object", value)
    return value


def _list(value: Any, key: str) -> list[Any]:
    if not isinstance(value, list):
        raise _wrong(f'"{key}"', "a list", value)
    return value


def _optional_list(record: dict[str, Any], key: str) -> list[Any]:
    return [] if record.get(key) is None else _list(record[key], key)


def _strings(values: Any, key: str) -> list[str]:
    return [_string(value, f'each of "{key}"') for value in _list(values, key)]


def _string(value: Any, what: str) -> str:
    if not isinstance(value, str) or SURROGATE.search(value):
        raise _wrong(what, "text", value)
    return intern(normalize("NFC", value))  # again, since an escape hides an accent from read_lines


def _label(value: Any, key: str) -> str:
    if value == "":
        raise UserError(f'"{key}" is empty')
    return _string(value, f'"{key}"')


def _position(value: Any, key: str, size: int, lowest: int = 0) -> int:
    if type(value) is not int or not lowest <= value < size:
        raise _wrong(f'"{key}"', f"a word position from {lowest} to {size - 1}", value)
    return value


def _wrong(what: str, expected: str, value: Any) -> UserError:
    found = "missing or null" if value is None else repr(value)[:40]
    return UserError(f"{what} must be {expected}, but is {found}")
