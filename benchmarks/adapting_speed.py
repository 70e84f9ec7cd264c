"""
Time and peak memory of the real `clar adapt` on 50 sentences, with an empty cache each time.

    python benchmarks/adapting_speed.py
"""

import os
import tempfile
import time
from pathlib import Path

from common import peak_memory, sentences

from clar_allennlp.corpus import write_corpus

if __name__ == "__main__":
    corpus = sentences("fi", split="train")
    for name, options in ("alone", []), ("with a treebank", ["--treebank", "treebank.conllu"]):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            os.environ["CLAR_CACHE"] = str(Path(folder, "cache"))
            write_corpus(corpus[:50], "train.conllu")
            write_corpus(corpus[50:], "treebank.conllu")
            start = time.perf_counter()
            files = "pretrained", "train.conllu", "--output", "fi.tar.gz"
            peak = peak_memory(["adapt", *files, "--language", "fi", *options])
            print(
                f"50 Finnish sentences, {name}: {time.perf_counter() - start:.0f} s, {peak:.0f} MiB"
            )
