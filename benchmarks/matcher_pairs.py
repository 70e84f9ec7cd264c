"""
From a finished transfer sweep: how right and how steady each matcher's pairs are.

    python benchmarks/matcher_pairs.py runs/sweeps/transfer.sweep.runs.csv
"""

import re
import sys
import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path
from statistics import fmean

from common import pud, sentences, sweep_runs
from more_itertools import map_reduce
from tabulate import tabulate

from clar_allennlp.bitext.aligning import align
from clar_allennlp.clar.heads import Head
from clar_allennlp.clar.matchers import AlignmentMatcher
from clar_allennlp.clar.record import Record
from clar_allennlp.inference.labeller import Labeller

NAMED_LIKE_ENGLISH = "fi", "es", "de", "zh"
SENTENCES = 50
SYNONYMS = {"FIN": "PRP", "PNC": "PRP", "ATR": "PRD"}


def meaning(label):
    """The answer key: `PBArgM_tmp` is `ARGM-TMP`, and `arg1-pat` is `ARG1`."""
    name = re.sub(r"^(PBARG_?|ARG|A)", "", label.upper())
    return name[0] if name[0].isdigit() else SYNONYMS.get(name[2:], name[2:])


def role_counts(corpus):
    return Counter(a.role for s in corpus for frame in s.frames for a in frame.arguments)


def recorded_pairs(run, language):
    return {(p["source"], p["target"]) for p in Record.read(run["folder"]).links[0]["pairs"]}


def aligned_pairs(run, language):
    """The run labels the parallel text. It is one of `polyglot`, which has seen no pairs."""
    heads = []
    for name, size in ("en", None), (language, SENTENCES):
        counts = role_counts(sentences(name, size, "train"))
        heads.append(Head(name, None, list(counts), None, counts, None))
    with tempfile.TemporaryDirectory() as folder:
        table = str(Path(folder, "table.csv"))
        labeller = Labeller.load(run["folder"], fast=True)
        align(pud("en"), pud(language), archive=labeller, languages=["en", language], table=table)
        matcher = AlignmentMatcher(table, keep="all", targets_per_source=100, max_cost=0.72)
    return {(heads[0].labels[s], heads[1].labels[t]) for s, t, _ in matcher.match(*heads, None)}


def quality(language, seeds):
    roles = role_counts(sentences(language))
    return [
        fmean(map(len, seeds)),
        fmean(100 * fmean(meaning(s) == meaning(t) for s, t in pairs) for pairs in seeds),
        fmean(100 * sum(roles[t] for _, t in pairs) / roles.total() for pairs in seeds),
        fmean(200 * len(a & b) / (len(a) + len(b)) for a, b in combinations(seeds, 2)),
    ]


if __name__ == "__main__":
    groups = map_reduce(sweep_runs(sys.argv[1]), lambda run: (run["method"], run["setting"]))
    rows = []
    for matcher, method, pairs in [
        ("soft_table", "clar", recorded_pairs),
        ("alignment", "polyglot", aligned_pairs),
    ]:
        own = {
            name: quality(name, [pairs(run, name) for run in groups[method, f"{name} {SENTENCES}"]])
            for name in NAMED_LIKE_ENGLISH
        }
        own["mean"] = [*map(fmean, zip(*own.values(), strict=True))]
        rows += [[matcher, name, *values] for name, values in own.items()]
    headers = ["", "", "pairs", "right, %", "arguments covered, %", "shared by two seeds, %"]
    print(tabulate(rows, headers, "github", floatfmt=".1f"))
