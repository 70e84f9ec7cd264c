"""
From a finished transfer sweep: F1 from words alone against the number of labelled sentences.

    python benchmarks/transfer_plot.py runs/sweeps/transfer.sweep.runs.csv PLOT.png
"""

import sys
from statistics import fmean

from common import LANGUAGES, sweep_runs
from matplotlib.figure import Figure
from more_itertools import map_reduce


def plot(runs, path):
    figure = Figure(figsize=(11, 3), layout="constrained")
    for axes, (language, name) in zip(
        figure.subplots(1, len(LANGUAGES)), LANGUAGES.items(), strict=True
    ):
        own = [run for run in runs if run["setting"].startswith(language)]
        own = [run for run in own if "given" not in run["method"]]
        for method, group in sorted(map_reduce(own, lambda run: run["method"]).items()):
            f1 = map_reduce(group, lambda r: int(r["setting"].split()[1]), lambda r: float(r["f1"]))
            (line,) = axes.plot(list(f1), [*map(fmean, f1.values())], marker="o", label=method)
            bounds = ([*map(bound, f1.values())] for bound in (min, max))
            axes.fill_between(list(f1), *bounds, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set(title=name, xscale="log", xlabel="labelled sentences")
        sizes = sorted({int(run["setting"].split()[1]) for run in own})
        axes.set_xticks(sizes, map(str, sizes))
        axes.minorticks_off()
    figure.axes[0].set_ylabel("argument F1, from words alone")
    figure.legend(handles=figure.axes[0].lines, loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    plot(sweep_runs(sys.argv[1]), sys.argv[2])
