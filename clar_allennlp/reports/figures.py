"""
Matplotlib figures for a page. Their text stays text, so the browser's fonts can show any script.

    with new_axes(4, 3) as axes:
        heat_map(axes, values, rows, columns)
        svg = to_svg(axes, "What the figure shows")
"""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any

import numpy
from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK, GREY = "#1c2330", "#8a93a1"
FONT_SIZE = 9  # points
_MOST_WRITTEN_CELLS = 24  # along one side; past it, cells shrink and a colour bar takes over
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "clar",  # the same run gives the same bytes
    "text.parse_math": False,  # `$` is a character of labels and words
    "font.size": FONT_SIZE,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.titlesize": FONT_SIZE + 1,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


@contextmanager
def new_axes(width: float, height: float) -> Iterator["Axes"]:
    """
    Makes axes of a size in inches, in the pages' style. Their labels lie outside that size.
    The style lasts only as long as the block, so call `to_svg` inside it.
    """
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # Matplotlib's font only measures the text, and needn't have its characters.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Figure((width, height), dpi=72).add_axes((0, 0, 1, 1))


def save_figure(axes: "Axes", file: IO[Any], picture_format: str) -> None:
    """Writes the axes' figure to an open file, in a format such as "svg" or "png"."""
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))  # they would change the bytes
    options = {"metadata": metadata} if picture_format == "svg" else {"dpi": 150}
    figure: Any = axes.figure
    figure.savefig(file, format=picture_format, bbox_inches="tight", **options)


def to_svg(axes: "Axes", description: str) -> Markup:
    """Turns the figure into an element for a template, with a `description` for screen readers."""
    text = io.StringIO()
    save_figure(axes, text, "svg")
    start = Markup('<svg role="img" aria-label="{}"').format(description)
    return start + Markup(text.getvalue().partition("<svg")[2])


def heat_map_size(rows: int, columns: int) -> tuple[float, float]:
    """
    Gives the width and the height, in inches, of axes for a heat map. A small map gets room for a
    number in each cell, and a large one only for its labels.
    """
    side = max(rows, columns)
    cell = 0.55 if side <= 6 else 0.38 if side <= _MOST_WRITTEN_CELLS else 0.17
    return cell * columns, cell * rows


def heat_map(
    axes: "Axes",
    values: numpy.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    shades: tuple[float, float] = (0.0, 1.0),
    texts: Sequence[Sequence[str]] | None = None,
) -> None:
    """
    Draws a table of numbers as shades of blue.

    # Parameters

    values : The numbers, of shape (rows, columns).
    rows, columns : The labels along the two sides.
    shades : The values that get the palest and the darkest shade.
    texts : What to write in each cell, in place of its number.
    """
    image = axes.imshow(values, "Blues", interpolation="none", aspect="auto")
    image.set_clim(*shades)
    axes.set_yticks(range(len(rows)), rows)
    axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right", rotation_mode="anchor")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if max(values.shape) > _MOST_WRITTEN_CELLS:
        axes.figure.colorbar(image, cax=axes.inset_axes((1.02, 0, 0.03, 1)))
        return
    for (row, column), value in numpy.ndenumerate(values):
        text = f"{value:.2f}" if texts is None else texts[row][column]
        colour = "white" if value > 0.4 * shades[0] + 0.6 * shades[1] else INK
        axes.text(column, row, text, ha="center", va="center", color=colour, size=FONT_SIZE - 1)
