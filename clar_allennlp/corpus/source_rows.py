"""Takes a sentence's source lines apart again, for the writers."""

import re
from dataclasses import dataclass

from clar_allennlp.corpus.layouts import CONLLU, Layout
from clar_allennlp.corpus.sentence import Sentence, SourceLines

# In JSON Lines, this key holds the lines of a treebank's sentence as plain CoNLL-U.
CONLLU_KEY = "conllu"

_CONLLU_LINE = re.compile(r"#[^\r\n]*|\d+([-.]\d+)?(\t[^\t\r\n]*){9}")


@dataclass(slots=True)
class SourceRows:
    """
    The comments and rows of a sentence's source.

    # Parameters

    source : The lines that they come from.
    comments : The comment lines.
    rows : The cells of every row, multiword tokens and empty nodes included. There are none if
        words have since been added to the sentence or removed, as the rows then no longer fit.
    """

    source: SourceLines
    comments: list[str]
    rows: list[list[str]]

    @property
    def layout(self) -> Layout:
        """The names of the cells."""
        return self.source.columns

    def column(self, *names: str) -> list[str] | None:
        """Return the words' cells in the first of these columns that the source has."""
        for name in names:
            if name in self.layout and self.rows:
                return [row[self.layout.index(name)] for row in self.rows if is_word(row)]
        return None


def is_word(row: list[str]) -> bool:
    """Whether the row is a word's, and not a multiword token's or an empty node's."""
    return row[0].isdecimal()


def source_rows(sentence: Sentence) -> SourceRows | None:
    """Return what the sentence was read from, directly or by way of JSON Lines, if anything."""
    source = sentence.source or _source_in_json(sentence.extra.get(CONLLU_KEY))
    if source is None:
        return None
    lines = source.text.split("\n")
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    fits = sum(map(is_word, rows)) == max(len(sentence.words), 1)
    comments = [line for line in lines if line.startswith("#")]
    return SourceRows(source, comments, rows if fits else [])


def _source_in_json(lines: object) -> SourceLines | None:
    if not isinstance(lines, list) or not lines:
        return None
    if not all(isinstance(line, str) and _CONLLU_LINE.fullmatch(line) for line in lines):
        return None  # the user's own key of that name
    # A record has no "heads" where the tree has a cycle, and then the lines' tree must stay.
    return SourceLines(CONLLU, "\n".join(lines), cyclic=True)
