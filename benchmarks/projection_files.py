"""
Projects an English labeller's roles onto Finnish and German, for projection.sweep.jsonnet.

    python benchmarks/projection_files.py ENGLISH_ARCHIVE runs/sweeps/transfer.sweep.runs.csv
"""

import sys

from common import encode_once, pud, sweep_runs

from clar_allennlp.cli.main import main

ENGLISH = "runs/projection/en.conll09"

if __name__ == "__main__":
    encode_once()
    assert main(["label", sys.argv[1], pud("en"), "--language", "en", "--output", ENGLISH]) == 0
    runs = {(r["method"], r["setting"], r["seed"]): r["folder"] for r in sweep_runs(sys.argv[2])}
    for language in "fi", "de":
        paired = ["--archive", runs["clar", f"{language} 50", "1"], "--languages", "en", language]
        for labels, options in ("source", []), ("target", ["--target-labels"]):
            output = f"runs/projection/{language}.{labels}.conll09"
            arguments = [ENGLISH, pud(language), *paired, *options, "--output", output]
            assert main(["project", *arguments]) == 0
