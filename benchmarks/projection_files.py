"""
Projects the roles of `pretrained` onto Finnish and German, for projection.sweep.jsonnet.

    python benchmarks/projection_files.py runs/sweeps/transfer.sweep.runs.csv
"""

import sys

from common import pud, sweep_runs

from clar_allennlp.bitext.projecting import project
from clar_allennlp.corpus import read_corpus, write_corpus
from clar_allennlp.inference.labeller import Labeller

ENGLISH = "runs/projection/en.conll09"

if __name__ == "__main__":
    write_corpus(Labeller.load("pretrained").label(read_corpus(pud("en")), "en"), ENGLISH)
    runs = {(r["method"], r["setting"], r["seed"]): r["folder"] for r in sweep_runs(sys.argv[1])}
    for language in "fi", "de":
        paired = Labeller.load(runs["clar", f"{language} 50", "1"])
        for labels in "source", "target":
            projected = project(
                ENGLISH,
                pud(language),
                f"runs/projection/{language}.{labels}.conll09",
                archive=paired,
                languages=["en", language],
                target_labels=labels == "target",
            )
            print(f"{language}, {labels} labels: {len(projected)} sentences")
