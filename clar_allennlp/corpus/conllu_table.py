"""A sentence as plain CoNLL-U, which the writers of all layouts that extend CoNLL-U start from."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any
from unicodedata import normalize

from clar_allennlp.corpus import columns, misc_roles
from clar_allennlp.corpus.blocks import COLUMNS_COMMENT
from clar_allennlp.corpus.layouts import CONLLU, KNOWN_COLUMNS
from clar_allennlp.corpus.records import SURROGATE
from clar_allennlp.corpus.sentence import Sentence
from clar_allennlp.corpus.source_rows import CONLLU_KEY, SourceRows, is_word, source_rows

Offsets = list[tuple[int, int]]

# These JSON keys are written in another way than as a comment of their own name.
_NO_COMMENT = frozenset(
    ("id", "sent_id", "text", "sentence", "offsets", "predicates", "words", CONLLU_KEY)
)
_COLUMN_KEY = re.compile(r"(predicted_)?(lemmas|pos|features|heads|relations)")


@dataclass(slots=True)
class ConlluTable:
    """
    A sentence's lines in CoNLL-U. DEPS and MISC still hold whatever roles the source had there.

    # Parameters

    comments : The comment lines.
    rows : The ten cells of each word, multiword token and empty node, and then the cells of any
        columns that the caller asked to keep.
    source : What the sentence was read from, if it was read from a table.
    """

    comments: list[str]
    rows: list[list[str]]
    source: SourceRows | None

    @property
    def words(self) -> list[list[str]]:
        """The rows of the words. Changing one changes the table."""
        return list(filter(is_word, self.rows))

    def add_columns(self, cells: Sequence[Sequence[str]]) -> None:
        """Append columns, each with a cell for each word. Other rows get `_`."""
        by_word = zip(*cells, strict=True)
        for row in self.rows:
            row.extend(next(by_word) if is_word(row) else ["_"] * len(cells))

    def format(self) -> str:
        """Return the lines and the blank line after them."""
        return columns.format_lines(self.comments, self.rows)


def conllu_table(sentence: Sentence, number: int, kept: Sequence[str] = ()) -> ConlluTable:
    """
    Lay a sentence out as CoNLL-U. A treebank's sentence keeps its own lines, with any edits to its
    columns. Any other gets `# sent_id`, `# text`, and SpaceAfter where its text is known.

    # Parameters

    sentence : One without words becomes a placeholder, so that the file stays parallel.
    number : Its place in the file, from 1, which is its `sent_id` where it has no `id`.
    kept : Unknown columns of the source that stay columns. Any others move into MISC.
    """
    source = source_rows(sentence)
    if not sentence.words:
        extra = {**sentence.extra, "text": "_"}
        sentence = replace(sentence, words=["_"], pos=["X"], relations=["root"], extra=extra)
        sentence.heads = [-1]
    comments = [c for c in source.comments if not COLUMNS_COMMENT.match(c)] if source else []
    if source and source.rows and "PLEMMA" not in source.layout:
        table = ConlluTable(comments, _source_in_ten_columns(source, kept), source)
        _fill_columns(table, sentence, from_treebank=True)
        return table
    blank = ["_"] * (len(CONLLU) + len(kept) - 1)
    rows = [[str(word), *blank] for word in range(1, len(sentence.words) + 1)]
    table = ConlluTable(comments, rows, source)
    _fill_columns(table, sentence, from_treebank=False)
    _add_text(table, sentence, number)
    return table


def unknown_columns(sentence: Sentence) -> list[str]:
    """The names of the source's columns that this package does not interpret."""
    names = sentence.source.columns if sentence.source else ()
    return [name for name in names if name not in KNOWN_COLUMNS]


def _source_in_ten_columns(source: SourceRows, kept: Sequence[str]) -> list[list[str]]:
    moved = [name for name in source.layout if name not in KNOWN_COLUMNS and name not in kept]
    rows = []
    for cells in source.rows:
        named = dict(zip(source.layout, cells, strict=False))
        rows.append([named.get(name) or "_" for name in (*CONLLU, *kept)])
        for name in moved:
            if named.get(name, "_") not in ("_", "*"):
                misc_roles.add_item(rows[-1], name, named[name])
    return rows


def _fill_columns(table: ConlluTable, sentence: Sentence, from_treebank: bool) -> None:
    """Write the gold columns, and a predicted one where the gold one is absent."""
    words = table.words
    cyclic_source = table.source if table.source and table.source.source.cyclic else None
    for name, gold, predicted in (
        ("FORM", sentence.words, None),
        ("LEMMA", sentence.lemmas, sentence.predicted_lemmas),
        ("UPOS", sentence.pos, sentence.predicted_pos),
        ("FEATS", sentence.features, sentence.predicted_features),
        ("HEAD", columns.head_ids(sentence.heads), columns.head_ids(sentence.predicted_heads)),
        ("DEPREL", sentence.relations, sentence.predicted_relations),
    ):
        index = CONLLU.index(name)
        if cyclic_source and name in ("HEAD", "DEPREL"):
            gold = gold or cyclic_source.column(name)
        # A treebank gets roles and nothing else, or a model's guesses would pass for its own.
        if from_treebank and all(row[index] == "_" for row in words):
            predicted = None
        cells = gold if name == "FORM" else columns.string_cells(gold or predicted, len(words))
        for row, cell in zip(words, cells or (), strict=True):
            row[index] = cell


def _add_text(table: ConlluTable, sentence: Sentence, number: int) -> None:
    """Add the comments, SpaceAfter and multiword tokens that follow from a record's other keys."""
    extra = sentence.extra
    text = extra.get("text", extra.get("sentence"))
    if not isinstance(text, str):
        text = " ".join(sentence.words)
    elif offsets := _given_offsets(sentence, text) or _find_offsets(sentence.words, text):
        table.rows = _with_tokens(table.rows, text, offsets)
    sentence_id = _one_line(extra.get("sent_id", extra.get("id", number))).replace(" ", "_")
    values = {"sent_id": sentence_id, "text": text} | {
        key: value
        for key, value in extra.items()
        if key not in _NO_COMMENT and not _COLUMN_KEY.fullmatch(key)
    }
    present = {re.split(r"[\s=]", comment.lstrip("# "))[0] for comment in table.comments}
    for key, value in values.items():
        comment = f"# {_one_line(key)} = {_one_line(value)}"
        if key not in present and not COLUMNS_COMMENT.match(comment):
            table.comments.append(comment)


def _given_offsets(sentence: Sentence, text: str) -> Offsets | None:
    pairs = sentence.extra.get("offsets")
    if not isinstance(pairs, list) or len(pairs) != len(sentence.words):
        return None
    if not all(isinstance(p, list | tuple) and list(map(type, p)) == [int, int] for p in pairs):
        return None
    inside = all(0 <= start < end <= len(text) for start, end in pairs)
    return [(start, end) for start, end in pairs] if inside else None


def _find_offsets(words: list[str], text: str) -> Offsets | None:
    offsets, end = [], 0
    for word in words:
        start = text.find(word, end)
        if start < 0 or text[end:start].strip():
            return None
        end = start + len(word)
        offsets.append((start, end))
    return offsets


def _with_tokens(words: list[list[str]], text: str, offsets: Offsets) -> list[list[str]]:
    """Words that share their offsets are one token of the text, which gets a row before them."""
    rows = []
    for (start, end), group in groupby(zip(offsets, words, strict=True), lambda pair: pair[0]):
        own = [row for _, row in group]
        if len(own) > 1:
            blank = ["_"] * (len(own[0]) - 2)
            own.insert(0, [f"{own[0][0]}-{own[-1][0]}", _one_line(text[start:end]), *blank])
        if text[end : end + 1].strip():
            misc_roles.add_item(own[0], "SpaceAfter", "No")
        rows += own
    return rows


def _one_line(value: Any) -> str:
    if not isinstance(value, str) or SURROGATE.search(value) or "\0" in value:
        value = json.dumps(value, ensure_ascii=False)
    return normalize("NFC", " ".join(value.split())).encode(errors="backslashreplace").decode()
