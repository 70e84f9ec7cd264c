"""A model as JSON Lines: a header, and then a line for each count."""

import json
from collections.abc import Iterator
from typing import Any

from more_itertools import consume, spy

from clar_allennlp.alignment.counts import Counts
from clar_allennlp.alignment.model import AlignmentModel
from clar_allennlp.corpus.jsonl import parse_json_lines
from clar_allennlp.files import (
    CorpusError,
    StrPath,
    UserError,
    atomic_output,
    check_format_version,
    read_lines,
)

FORMAT, FORMAT_VERSION = "clar alignment model", 1

_LINES_TO_HEADER = 50  # at most; comments may come before it
_NO_MODEL = "this is no alignment model; `clar align --save-model` writes one"


def model_lines(model: AlignmentModel) -> Iterator[str]:
    """Yields the lines of a model's file. The header counts the others, so that a cut shows."""
    tables = model.counts.predicates, model.counts.arguments
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "counts": sum(map(len, tables))}
    yield json.dumps({**header, "alpha": model.alpha, "beta": model.beta}) + "\n"
    for table in tables:
        for key in sorted(table):
            yield json.dumps([*key, table[key]], ensure_ascii=False) + "\n"


def save_model(model: AlignmentModel, path: StrPath) -> None:
    """Writes the model to a file, whole or not at all."""
    with atomic_output(path) as file:
        file.writelines(model_lines(model))


def load_model(path: StrPath) -> AlignmentModel:
    """Reads what `save_model` or `clar align --save-model` wrote. A fault raises `CorpusError`."""
    header: dict[str, Any] = {}
    counts = Counts()

    def take(value: Any) -> None:
        if not header:
            header.update(_checked_header(value))
        elif _is_count(value):
            table = counts.predicates if len(value) == 3 else counts.arguments
            table[tuple(value[:-1])] = value[-1]
        else:
            raise UserError("expected two lemmas, perhaps two roles, and a count above 0")

    start, lines = spy(read_lines(path), _LINES_TO_HEADER)
    if any(FORMAT in line for _, line in start):  # other files would fail in less helpful words
        consume(parse_json_lines(path, lines, take))
    if not header:
        raise CorpusError(path, None, _NO_MODEL)
    if (found := len(counts.predicates) + len(counts.arguments)) != header.get("counts"):
        cause = f"the model has {found:,} counts, and its header promises {header.get('counts')}"
        raise CorpusError(path, None, f"{cause}; is it cut short?")
    return AlignmentModel(counts, header["alpha"], header["beta"])


def _checked_header(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict) or value.get("format") != FORMAT:
        raise UserError(_NO_MODEL)
    check_format_version("the alignment model", value.get("format_version"), FORMAT_VERSION)
    for name in "alpha", "beta":
        if type(value.get(name)) not in (int, float) or not 0 <= value[name] <= 1:
            raise UserError(f'"{name}" must be a number from 0 to 1')
    return value


def _is_count(value: Any) -> bool:
    if not isinstance(value, list) or len(value) not in (3, 5):
        return False
    *names, count = value
    return type(count) is int and 0 < count < 2**53 and all(type(name) is str for name in names)
