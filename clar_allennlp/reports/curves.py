"""A run's losses, scores and CLAR penalty, epoch by epoch."""

import math
import re
from collections import defaultdict

from markupsafe import Markup

from clar_allennlp.reports.figures import GREY, INK, new_axes, to_svg
from clar_allennlp.reports.runs import RunFiles

Curves = dict[str, dict[int, float]]  # name -> epoch -> value

_NO_SCORE = re.compile(r"loss$|memory|^(start_)?epochs?$|^clar_")


def curve_figures(run: RunFiles) -> list[Markup]:
    """Draws the losses, the scores and the penalty as SVG, each only if the run has it."""
    training, dev = _curves(run, "training_"), _curves(run, "validation_")
    splits = {"training": training, "dev": dev}
    losses = {name: curves["loss"] for name, curves in splits.items() if "loss" in curves}
    scores = {name: c for name, c in (dev or training).items() if not _NO_SCORE.search(name)}
    # Where there is an F1, precision and recall would only crowd the figure.
    scores = {name: c for name, c in scores.items() if "f1" in name.lower()} or scores
    panels = {"Loss": losses, "Dev scores" if dev else "Training scores": scores}
    figures = [_plot(run, title, curves) for title, curves in panels.items() if curves]
    if run.record and run.record.penalties:
        penalty = {int(epoch): value for epoch, value in run.record.penalties.items()}
        logarithmic = 0 < 10 * min(penalty.values()) < max(penalty.values())
        figures.append(_plot(run, "CLAR penalty", {"mean, before weighting": penalty}, logarithmic))
    return figures


def _curves(run: RunFiles, prefix: str) -> Curves:
    curves: Curves = defaultdict(dict)
    for epoch, metrics in run.epochs.items():
        for name, value in metrics.items():
            if name.startswith(prefix) and isinstance(value, int | float) and math.isfinite(value):
                curves[name.removeprefix(prefix)][epoch] = value
    return dict(sorted(curves.items()))


def _plot(run: RunFiles, title: str, curves: Curves, logarithmic: bool = False) -> Markup:
    from matplotlib.ticker import MaxNLocator, NullFormatter

    with new_axes(3.0, 2.3) as axes:
        lines = {
            name: axes.plot(list(curve), list(curve.values()), marker="o", markersize=3)[0]
            for name, curve in curves.items()
        }
        if run.record:
            lines["matching"] = axes.axvline(run.record.first_epoch - 0.5, color=GREY, ls="--")
        if run.best_epoch is not None:
            lines["best epoch"] = axes.axvline(run.best_epoch, color=INK, ls=":", lw=1)
        if logarithmic:
            axes.set_yscale("log")
            # The stock formatters write powers as math, which is off.
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter(NullFormatter())
        last = max([*run.epochs, *(epoch for curve in curves.values() for epoch in curve)])
        axes.set(title=title, xlabel="epoch", xlim=(-0.7, last + 0.5))
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        axes.grid(axis="y", alpha=0.3)
        axes.legend(lines.values(), lines.keys(), loc="upper left", bbox_to_anchor=(0, -0.2))
        return to_svg(axes, f"{title} by epoch")
