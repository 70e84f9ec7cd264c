"""A sentence as a JSON record, in the shape of the predictor's output, and back."""

import re
from collections.abc import Callable, Collection
from copy import copy
from difflib import get_close_matches
from sys import intern
from typing import Any
from unicodedata import normalize

from clar_allennlp.corpus.sentence import COLUMNS, Argument, Frame, Sentence, SourceLines
from clar_allennlp.corpus.trees import find_cycle
from clar_allennlp.files import UserError
from clar_allennlp.files.limits import MAX_PREDICATES, MAX_WORDS, over_limit

SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can escape one, but no file can hold it

_FRAME_KEYS = frozenset(("predicate", "sense", "arguments", "score", "sense_score"))
_ARGUMENT_KEYS = frozenset(("role", "head", "span", "score"))


class JsonSentence(dict[str, Any]):
    """
    A sentence's JSON record. It is an ordinary dict whose attribute `source` also remembers the
    sentence's lines in a tabular file, so that `write_corpus` can give that file back whole.
    """

    source: SourceLines | None = None


def sentence_to_json(sentence: Sentence) -> JsonSentence:
    """
    Turn a sentence into a record that `json.dumps` can write.

    # Returns

    `words`, `frames`, the columns that have values (a predicted one only where it differs from
    the gold one), and the keys in `sentence.extra`.
    """
    frames = [_frame_to_json(frame) for frame in sentence.frames]
    record = JsonSentence(words=sentence.words, frames=frames, **_columns_to_json(sentence))
    if sentence.words and not sentence.annotated:
        record["annotated"] = False
    for key, given in sentence.extra.items():
        if key not in record or _differs_only_in_accents(given, record[key]):
            record[key] = given
    record.source = sentence.source
    return record


def _columns_to_json(sentence: Sentence) -> dict[str, Any]:
    record = {}
    for name in COLUMNS:
        gold, predicted = getattr(sentence, name), getattr(sentence, f"predicted_{name}")
        if gold is not None:
            record[name] = gold
        if predicted != gold:
            record[f"predicted_{name}"] = predicted
    return record


def _differs_only_in_accents(given: Any, composed: Any) -> bool:
    return isinstance(given, list) and composed == [
        normalize("NFC", item) if isinstance(item, str) else item for item in given
    ]


def _frame_to_json(frame: Frame) -> dict[str, Any]:
    record: dict[str, Any] = {"predicate": frame.predicate, "sense": frame.sense}
    if frame.score is not None:
        record["score"] = frame.score
    if frame.sense_score is not None:
        record["sense_score"] = frame.sense_score
    record["arguments"] = [_argument_to_json(argument) for argument in frame.arguments]
    return record | frame.extra if frame.extra else record


def _argument_to_json(argument: Argument) -> dict[str, Any]:
    record: dict[str, Any] = {"role": argument.role, "head": argument.head}
    if argument.span is not None:
        record["span"] = list(argument.span)
    if argument.score is not None:
        record["score"] = argument.score
    return record | argument.extra if argument.extra else record


def sentence_from_json(record: Any, *, on_cycle: Callable[[str], None] | None = None) -> Sentence:
    """
    Check a JSON record and turn it into a sentence. This is the inverse of `sentence_to_json`.

    # Parameters

    record : A dict with `words`. Without `frames` the sentence is unannotated, and `predicates`
        may mark positions. Other keys go to `Sentence.extra`. A wrong shape raises UserError.
    on_cycle : If given, heads that form a cycle are no error. The sentence does without that
        tree, and this function is told why.
    """
    words = _strings(_object(record, "a sentence").get("words"), "words")
    size = len(words)
    if size > MAX_WORDS:
        raise UserError(over_limit(MAX_WORDS, "words"))
    sentence = Sentence(words, _frames(record, size), source=getattr(record, "source", None))
    sentence.annotated = bool(words) and _is_annotated(record)
    for name in COLUMNS:
        gold = _column(record, name, size)
        other = f"predicted_{name}"
        setattr(sentence, name, gold)
        setattr(sentence, other, _column(record, other, size) if other in record else copy(gold))
    _drop_cycles(sentence, on_cycle)
    # Whatever would not be written again as it was given is kept, such as decomposed accents.
    own = {"words": words, **_columns_to_json(sentence)}
    sentence.extra = {
        key: value
        for key, value in record.items()
        if key not in ("frames", "annotated") and (key not in own or own[key] != value)
    }
    return sentence


def _is_annotated(record: dict[str, Any]) -> bool:
    frames, stated = record.get("frames"), record.get("annotated")
    if type(stated) not in (bool, type(None)):
        raise _wrong('"annotated"', "true or false", stated)
    if frames is None or stated is False:
        return False
    # Frames that hold nothing but a position only mark their predicates.
    return not frames or any(frame.get("sense") or "arguments" in frame for frame in frames)


def _column(record: dict[str, Any], name: str, size: int) -> list[str] | list[int] | None:
    values = record.get(name)
    if values is None:
        return None
    if len(_list(values, name)) != size:
        raise UserError(f'"{name}" has {len(values)} items for {size} words')
    if name.endswith("heads"):
        return [_position(value, name, size, lowest=-1) for value in values]
    return _strings(values, name)


def _drop_cycles(sentence: Sentence, on_cycle: Callable[[str], None] | None) -> None:
    causes = []
    for prefix in ("", "predicted_"):
        if (looped := find_cycle(getattr(sentence, f"{prefix}heads") or [])) is not None:
            causes.append(f'"{prefix}heads" has a cycle: the word at {looped} is its own ancestor')
            setattr(sentence, f"{prefix}heads", None)
            setattr(sentence, f"{prefix}relations", None)
    if causes:
        if on_cycle is None:
            raise UserError(causes[0])
        on_cycle(causes[0])


def _frames(record: dict[str, Any], size: int) -> list[Frame]:
    if record.get("frames") is not None:
        frames = [_frame(item, size) for item in _list(record["frames"], "frames")]
    else:
        _refuse_misspelt_lists(record)
        positions = _optional_list(record, "predicates")
        frames = [Frame(_position(item, "predicates", size)) for item in positions]
    if len(frames) > MAX_PREDICATES:
        raise UserError(over_limit(MAX_PREDICATES, "predicates"))
    if len({frame.predicate for frame in frames}) < len(frames):
        raise UserError("a word is given as a predicate twice")
    return sorted(frames, key=lambda frame: frame.predicate)


def _refuse_misspelt_lists(record: dict[str, Any]) -> None:
    """A sentence may have any key, so only a near miss that holds the right kind is refused."""
    for key, value in record.items():
        first = value[0] if isinstance(value, list) and value else value
        meant = {dict: "frames", int: "predicates"}.get(type(first))
        if meant and meant not in record and get_close_matches(str(key).lower(), [meant], 1, 0.8):
            raise UserError(f'the sentence has "{key}" and no "{meant}"; is the key misspelt?')


def _frame(record: Any, size: int) -> Frame:
    sense = _object(record, "a frame").get("sense")
    frame = Frame(
        _position(record.get("predicate"), "predicate", size),
        None if sense is None else _label(sense, "sense"),
        [_argument(item, size) for item in _optional_list(record, "arguments")],
        score=_score(record, "score"),
        sense_score=_score(record, "sense_score"),
        extra=_other_keys(record, _FRAME_KEYS),
    )
    # An unknown key beside a missing one may well hold what that one should.
    for key, value in (frame.extra or {}).items():
        if record.get("arguments") is None:
            raise _missing_beside(key, "arguments", "[]")
        if "sense" not in record and isinstance(value, str):
            raise _missing_beside(key, "sense", "null")
    return frame


def _missing_beside(unknown: str, missing: str, empty: str) -> UserError:
    return UserError(
        f'a frame has the unknown key "{unknown}" and no "{missing}"; rename it, '
        f'or add "{missing}": {empty} if it is something else'
    )


def _argument(record: Any, size: int) -> Argument:
    argument = Argument(
        _label(_object(record, "an argument").get("role"), "role"),
        _position(record.get("head"), "head", size),
        score=_score(record, "score"),
        extra=_other_keys(record, _ARGUMENT_KEYS),
    )
    if span := [_position(item, "span", size) for item in _optional_list(record, "span")]:
        if len(span) != 2 or span[0] > span[1]:
            raise _wrong('"span"', "[first, last]", span)
        argument.span = (span[0], span[1])
    return argument


def _other_keys(record: dict[str, Any], known: Collection[str]) -> dict[str, Any] | None:
    return {key: value for key, value in record.items() if key not in known} or None


def _score(record: dict[str, Any], key: str) -> float | None:
    score = record.get(key)
    if type(score) not in (int, float, type(None)):
        raise _wrong(f'"{key}"', "a number", score)
    return score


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
    return intern(normalize("NFC", value))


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
