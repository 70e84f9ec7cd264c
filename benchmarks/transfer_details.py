"""
From a finished transfer sweep: how right and how steady the pairs are, and the plot of F1.

    python benchmarks/transfer_details.py runs/sweeps/transfer.sweep.runs.csv PLOT.png
"""

import csv
import re
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from more_itertools import map_reduce
from tabulate import tabulate
from timing import sentences

from clar_allennlp.clar.record import Record

LANGUAGES = {"fi": "Finnish", "es": "Spanish", "de": "German", "zh": "Chinese"}
SYNONYMS = {"FIN": "PRP", "PNC": "PRP", "ATR": "PRD"}


def meaning(label):
    """The answer key: `PBArgM_tmp` is `ARGM-TMP`, and `arg1-pat` is `ARG1`."""
    name = re.sub(r"^(PBARG_?|ARG|A)", "", label.upper())
    return name[0] if name[0].isdigit() else SYNONYMS.get(name[2:], name[2:])


def pair_quality(language, runs):
    links = [Record.read(run["folder"]).links[0] for run in runs]
    seeds = [{(pair["source"], pair["target"]) for pair in link["pairs"]} for link in links]
    roles = Counter(a.role for s in sentences(language) for f in s.frames for a in f.arguments)
    return [
        fmean(map(len, seeds)),
        fmean(100 * fmean(meaning(s) == meaning(t) for s, t in pairs) for pairs in seeds),
        fmean(100 * sum(roles[t] for _, t in pairs) / roles.total() for pairs in seeds),
        fmean(200 * len(a & b) / (len(a) + len(b)) for a, b in combinations(seeds, 2)),
    ]


def plot(runs, path):
    figure = Figure(figsize=(11, 3), layout="constrained")
    for axes, (language, name) in zip(figure.subplots(1, 4), LANGUAGES.items(), strict=True):
        own = [run for run in runs if run["setting"].startswith(language)]
        for method, group in map_reduce(own, lambda run: run["method"]).items():
            f1 = map_reduce(group, lambda r: int(r["setting"].split()[1]), lambda r: float(r["f1"]))
            (line,) = axes.plot(list(f1), [*map(fmean, f1.values())], marker="o", label=method)
            bounds = ([*map(bound, f1.values())] for bound in (min, max))
            axes.fill_between(list(f1), *bounds, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set(title=name, xscale="log", xlabel="labelled sentences")
        sizes = sorted({int(run["setting"].split()[1]) for run in own})
        axes.set_xticks(sizes, map(str, sizes))
        axes.minorticks_off()
    figure.axes[0].set_ylabel("argument F1")
    figure.legend(handles=figure.axes[0].lines, loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    with Path(sys.argv[1]).open(encoding="utf-8") as file:
        runs = [run for run in csv.DictReader(file) if "last epoch" not in run["test"]]
    groups = map_reduce(runs, lambda run: (run["method"], run["setting"]))
    own = [pair_quality(name, groups["clar", f"{name} 200"]) for name in LANGUAGES]
    rows = [[name, *values] for name, values in zip(LANGUAGES, own, strict=True)]
    rows.append(["mean", *map(fmean, zip(*own, strict=True))])
    headers = ["", "pairs", "right, %", "arguments covered, %", "shared by two seeds, %"]
    print(tabulate(rows, headers, "github", floatfmt=".1f"))
    plot(runs, sys.argv[2])
