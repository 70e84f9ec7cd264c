"""
Builds the benchmarks' English, Finnish, German and Chinese corpora from their public sources.

    python benchmarks/build_corpora.py [--output FOLDER] [--published FOLDER] [CORPUS/SPLIT ...]

A file that is there already is left alone. docs/results.md says which corpora this can't build.
"""

import argparse
import random
from pathlib import Path

from cached_path import cached_path
from common import CORPORA

import clar_allennlp as clar

UP = (
    "https://raw.githubusercontent.com/UniversalPropositions/UP-1.0/"
    "b955f2aa8295834fcd0256c131de641116a8443a"
)
FINNISH = "https://raw.githubusercontent.com/TurkuNLP/Finnish_PropBank"
SOURCES = {
    "en/train": f"{UP}/UP_English-EWT/en_ewt-up-train.conllu",
    "en/dev": f"{UP}/UP_English-EWT/en_ewt-up-dev.conllu",
    "fi/train": f"{FINNISH}/77a694a765a93d4f944bb9302ea5d1f2132d9cdd/fipb-ud-dev.conllu",
    "fi/dev": f"{FINNISH}/6b7e6af2b2022709eee758af89227728825dcd48/fipb-ud-test.conllu",
    "de/train": f"{UP}/UP_German/de-up-dev.conllu",
    "de/dev": f"{UP}/UP_German/de-up-test.conllu",
    "zh/train": f"{UP}/UP_Chinese/zh-up-dev.conllu",
    "zh/dev": f"{UP}/UP_Chinese/zh-up-test.conllu",
}


def build(name, published, output):
    """Converts one published file, which is downloaded unless the folder `published` is given."""
    url = SOURCES[name]
    file = next(published.glob(f"{Path(url).name}*")) if published else cached_path(url)
    corpus = [sentence for sentence in clar.read_corpus(file) if sentence.annotated]
    if name.endswith("train"):
        random.Random(0).shuffle(corpus)  # so that the first N sentences are a fair sample
    elif "test" in url:
        corpus = corpus[: len(corpus) // 2]  # the other half is held out
    output.parent.mkdir(parents=True, exist_ok=True)
    clar.write_corpus(corpus, output)
    print(f"{output}: {len(corpus):,} sentences")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", metavar="CORPUS/SPLIT", help=", ".join(SOURCES))
    parser.add_argument("--output", type=Path, default=CORPORA)
    parser.add_argument("--published", type=Path, help="a folder with the published files")
    args = parser.parse_args()
    for name in args.names or SOURCES:
        if not (output := args.output / f"{name}.conll09.gz").exists():
            build(name, args.published, output)
