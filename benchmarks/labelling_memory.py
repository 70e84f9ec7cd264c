"""
Peak memory of the real `clar label` command at one size and at ten times that size.

    python benchmarks/labelling_memory.py ARCHIVE
"""

import sys
import tempfile
from pathlib import Path

from common import peak_memory, sentences

from clar_allennlp.corpus import write_corpus

if __name__ == "__main__":
    corpus = sentences("en", split="train")
    for count in (len(corpus) // 10, len(corpus)):
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, "in.conll09"), Path(folder, "out.jsonl")
            write_corpus(corpus[:count], source)
            peak = peak_memory(
                ["label", sys.argv[1], source, "--language", "en", "--output", output]
            )
            print(f"{count} sentences: {peak:.0f} MiB")
