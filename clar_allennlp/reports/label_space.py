"""Where the paired labels lie: Tables 6, 8 and 9 and Figures 3 to 5 of Jindal et al. (2020)."""

from typing import Any, NamedTuple

import numpy
from markupsafe import Markup
from scipy.spatial.distance import cdist, pdist

from clar_allennlp.clar.record import Record
from clar_allennlp.reports.figures import GREY, heat_map, heat_map_size, new_axes, to_svg
from clar_allennlp.reports.point_names import name_points

_STAGES = {"before": "Before CLAR", "after": "After CLAR"}
_SIDES = {"source": ("#1f5fa8", "o"), "target": ("#b8480f", "s")}  # colour and marker


class Likeness(NamedTuple):
    """
    Says how alike the distances among the source's paired labels are to those among the target's.
    A correlation is None where it is undefined.
    """

    correlation: float | None
    correlation_with_diagonal: float | None
    squared_frobenius: float


class LabelSpace:
    """
    Measures and draws the paired rows of a source head and a target head, before and after CLAR.

    # Parameters

    record : CLAR's record of a run.
    index : Which of the record's links to show.
    """

    def __init__(self, record: Record, index: int) -> None:
        link = record.links[index]
        self.pairs: list[dict[str, Any]] = link["pairs"]
        self.names: dict[str, str] = {side: link[side] for side in _SIDES}
        self._labels = {side: [pair[side] for pair in self.pairs] for side in _SIDES}
        self._vectors: dict[tuple[str, str], numpy.ndarray] = {}  # (pairs, width)
        for side, labels in self._labels.items():
            rows = [link[f"{side}_labels"].index(label) for label in labels]
            for stage in _STAGES:
                weights = record.arrays[f"{index}.{stage}.{side}"]
                self._vectors[stage, side] = weights[rows].astype(float)

    def pair_distances(self, stage: str) -> list[float]:
        """Gives the distance between each pair's two rows, at the stage "before" or "after"."""
        offsets = self._vectors[stage, "source"] - self._vectors[stage, "target"]
        return numpy.linalg.norm(offsets, axis=1).tolist()

    def likeness(self) -> dict[str, Likeness]:
        """Compares the two heads' distances at each stage, under the stage's title."""
        result = {}
        for stage, title in _STAGES.items():
            source, target = self._distance_matrices(stage).values()
            result[title] = Likeness(
                _correlation(*(pdist(self._vectors[stage, side]) for side in _SIDES)),
                # Two pairs would give 1 whatever their distances.
                _correlation(source.ravel(), target.ravel()) if len(self.pairs) > 2 else None,
                float(numpy.square(source - target).sum()),
            )
        return result

    def heat_maps(self) -> list[Markup]:
        """Draws the distances among each head's paired labels after CLAR, on one scale."""
        matrices = self._distance_matrices("after")
        both = numpy.stack(list(matrices.values()))
        # In many dimensions distances are all alike, and shades from 0 would hide how they differ.
        shades = 0.9 * both.min(initial=both.max(), where=both > 0), both.max() or 1.0
        figures = []
        for side, matrix in matrices.items():
            with new_axes(*heat_map_size(*matrix.shape)) as axes:
                heat_map(axes, matrix, self._labels[side], self._labels[side], shades)
                axes.set_title(f"{self.names[side]} ({side})")
                figures.append(to_svg(axes, f"Distances among the labels of {self.names[side]}"))
        return figures

    def svd_plots(self) -> list[Markup]:
        """
        Draws the paired rows in two dimensions, before and after CLAR. One projection and one scale
        serve both plots, so that lengths can be compared.
        """
        flat = _project(numpy.concatenate(list(self._vectors.values())))
        points = dict(zip(self._vectors, numpy.split(flat, len(self._vectors)), strict=True))
        middle = (flat.min(0) + flat.max(0)) / 2
        reach = 0.6 * (numpy.ptp(flat, axis=0).max() or 1.0)
        limits = middle - reach, middle + reach
        return [
            self._svd_plot(title, {side: points[stage, side] for side in _SIDES}, limits)
            for stage, title in _STAGES.items()
        ]

    def _svd_plot(self, title: str, points: dict[str, numpy.ndarray], limits: Any) -> Markup:
        size = 4.8 if len(self.pairs) <= 14 else 8.0
        with new_axes(size, size) as axes:
            x_limits, y_limits = zip(*limits, strict=True)
            axes.set(xlim=x_limits, ylim=y_limits, title=title)
            axes.plot(*numpy.stack(list(points.values())).transpose(2, 0, 1), color=GREY, lw=1)
            named: dict[tuple[str, str], numpy.ndarray] = {}
            dots = []
            for side, (colour, marker) in _SIDES.items():
                x, y = points[side].T
                dots.append(axes.scatter(x, y, s=28, c=colour, marker=marker, zorder=3))
                # A label in several pairs is named once.
                named.update(
                    zip(((n, colour) for n in self._labels[side]), points[side], strict=True)
                )
            names, colours = zip(*named, strict=True)
            name_points(axes, numpy.array(list(named.values())), names, colours)
            heads = [f"{name} ({side})" for side, name in self.names.items()]
            axes.legend(dots, heads, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.05))
            return to_svg(axes, f"{title}: label vectors, with a line between each pair")

    def _distance_matrices(self, stage: str) -> dict[str, numpy.ndarray]:
        return {side: cdist(*[self._vectors[stage, side]] * 2) for side in _SIDES}


def _project(vectors: numpy.ndarray) -> numpy.ndarray:
    """Maps (vectors, width) to (vectors, 2), along the top singular vectors about the mean."""
    left, strengths, _ = numpy.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    return numpy.pad(left * strengths, ((0, 0), (0, 1)))[:, :2]  # the width may be 1


def _correlation(first: numpy.ndarray, second: numpy.ndarray) -> float | None:
    if len(first) < 2 or not (numpy.ptp(first) and numpy.ptp(second)):
        return None
    return float(numpy.corrcoef(first, second)[0, 1])
