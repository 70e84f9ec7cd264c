"""
Peak memory of the real `clar label` command at one size and at ten times that size.

    python benchmarks/labelling_memory.py ARCHIVE
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import sentences

from clar_allennlp.corpus import write_corpus

if __name__ == "__main__":
    corpus = sentences("en", split="train")
    for count in (len(corpus) // 10, len(corpus)):
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, "in.conll09"), Path(folder, "out.jsonl")
            write_corpus(corpus[:count], source)
            clar = [Path(sys.executable).with_name("clar"), "label", sys.argv[1], source]
            process = subprocess.Popen([*clar, "--language", "en", "--output", output])
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0
            print(f"{count} sentences: {usage.ru_maxrss / 1024:.0f} MiB")
