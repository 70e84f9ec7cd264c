"""Writes names beside the points of a plot, clear of each other and of the points."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

import numpy

from clar_allennlp.reports.figures import FONT_SIZE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GAPS = (6, 14, 24, 36, 50, 70, 95)  # points between a dot and its name, best first
_DIRECTIONS = 16
_DOT = 4  # half the side of the box that a dot keeps free


def name_points(
    axes: "Axes", points: numpy.ndarray, names: Sequence[str], colours: Sequence[str]
) -> None:
    """
    Writes each name beside its point, where it covers least.

    `points` is (names, 2). The axes come from `new_axes`, and have their final limits.
    """
    dots = axes.transData.transform(points)
    taken = [numpy.concatenate([dot - _DOT, dot + _DOT]) for dot in dots]
    for point, dot, name, colour in zip(points, dots, names, colours, strict=True):
        gaps, boxes = zip(*_places(dot, name), strict=True)
        areas = numpy.array(boxes)
        inside = _overlap(areas, numpy.array([axes.bbox.extents]))
        clashes = _overlap(areas, numpy.array(taken)) + (inside.max() - inside)
        best = int(clashes.round().argmin())
        taken.append(areas[best])
        line = {"arrowstyle": "-", "color": colour, "lw": 0.4, "linestyle": ":", "shrinkA": 0}
        axes.annotate(
            name,
            point,
            tuple((areas[best, :2] + areas[best, 2:]) / 2 - dot),
            textcoords="offset points",
            ha="center",
            va="center",
            color=colour,
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0},
            arrowprops=line if gaps[best] > _GAPS[0] else None,
        )


def _places(dot: numpy.ndarray, name: str) -> Iterator[tuple[int, numpy.ndarray]]:
    # An estimate, since the browser picks the font.
    ems = sum(1.0 if east_asian_width(letter) in "WF" else 0.68 for letter in name)
    half = numpy.array([ems * FONT_SIZE / 2 + 1, FONT_SIZE * 0.65])
    for gap in _GAPS:
        for step in range(_DIRECTIONS):
            angle = 2 * math.pi * step / _DIRECTIONS
            way = numpy.array([math.cos(angle), math.sin(angle)])
            centre = dot + way * gap + way / abs(way).max() * half
            yield gap, numpy.concatenate([centre - half, centre + half])


def _overlap(boxes: numpy.ndarray, others: numpy.ndarray) -> numpy.ndarray:
    """The area that each box shares with the others. A box is left, bottom, right, top."""
    low = numpy.maximum(boxes[:, None, :2], others[:, :2])
    high = numpy.minimum(boxes[:, None, 2:], others[:, 2:])
    return (high - low).clip(min=0).prod(-1).sum(-1)
