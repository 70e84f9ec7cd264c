"""Draws sentence pairs with their links, and the label table as a heat map."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import east_asian_width

import numpy

from clar_allennlp.alignment.frame_pairs import AlignmentRecord
from clar_allennlp.alignment.pair import SentencePair, tree_of, word_sets
from clar_allennlp.alignment.tables import LabelTable
from clar_allennlp.corpus import Sentence
from clar_allennlp.reports.figures import heat_map, heat_map_size, new_axes, to_svg
from clar_allennlp.reports.pages import fill_page

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DRAWN_LABELS = 24  # on each side; the table has them all
_LETTER, _GAP = 8.5, 14  # pixels


@contextmanager
def label_heat_map(table: LabelTable) -> Iterator["Axes"]:
    """
    Draws the table's most frequent labels on axes that last as long as the `with` block.

    A cell shows its count, and is shaded by its share of the row.
    """
    rows, columns = (
        numpy.sort(numpy.argsort(-table.counts.sum(axis), kind="stable")[:_MOST_DRAWN_LABELS])
        for axis in (1, 0)
    )
    counts = table.counts[numpy.ix_(rows, columns)]
    with new_axes(*heat_map_size(max(len(rows), 1), max(len(columns), 1))) as axes:
        if counts.size:
            heat_map(
                axes,
                counts / table.counts[rows].sum(1, keepdims=True),
                [table.sources[row] for row in rows],
                [table.targets[column] for column in columns],
                texts=[[_short(count) for count in row] for row in counts.tolist()],
            )
        axes.set(xlabel="target role", ylabel="source role")
        yield axes


def _short(count: int) -> str:
    return f"{count // 1000}k" if count >= 10_000 else str(count or "")


class _Row(NamedTuple):
    """Where a sentence's words stand on a line, in pixels."""

    centres: list[float]
    width: float

    @classmethod
    def of(cls, words: Sequence[str]) -> "_Row":
        widths = [
            _GAP + _LETTER * sum(1 + (east_asian_width(letter) in "WF") for letter in word)
            for word in words
        ]
        ends = list(accumulate(widths))
        return cls([end - width / 2 for end, width in zip(ends, widths, strict=True)], sum(widths))


def _phrases(sentence: Sentence, predicate: int) -> dict[int, str]:
    """Maps the head of each of the predicate's arguments to that argument's text."""
    [frame] = [frame for frame in sentence.frames if frame.predicate == predicate]
    return {
        head: " ".join(sentence.words[word] for word in sorted(words))
        for _, head, words in word_sets(frame, tree_of(sentence))
        if words
    }


def alignment_page(
    shown: Sequence[tuple[SentencePair, AlignmentRecord]],
    table: LabelTable,
    summary: dict[str, Any],
) -> Iterator[str]:
    """Yields the text of an HTML page with the summary, the heat map and the `shown` pairs."""
    with label_heat_map(table) as axes:
        figure = to_svg(axes, "How often each source role is aligned to each target role")
    values = {"shown": shown, "figure": figure, "summary": summary}
    return fill_page("alignment.html", title="Alignment", row=_Row.of, phrases=_phrases, **values)
