"""`clar init`: copy the shipped configs and the sample to where they can be edited."""

import argparse
from pathlib import Path

from clar_allennlp.cli.options import Subparsers
from clar_allennlp.files import atomic_output
from clar_allennlp.files.shipped import CONFIGS, shipped_configs


def add_parser(subparsers: Subparsers) -> None:
    """Adds the command and its options."""
    summary = f"copy the training configs and the sample into DIR/{CONFIGS}"
    parser = subparsers.add_parser("init", help=summary, description=summary)
    parser.add_argument("folder", metavar="DIR", type=Path, help="files that exist there are kept")


def run(args: argparse.Namespace) -> None:
    """Copies each shipped file that the folder lacks, and names those that differ."""
    shipped, destination = shipped_configs(), args.folder / CONFIGS
    copied = 0
    for source in sorted(filter(Path.is_file, shipped.rglob("*"))):
        target = destination / source.relative_to(shipped)
        if not target.exists() and not target.is_symlink():
            with atomic_output(target, "wb") as file:
                file.write(source.read_bytes())
            copied += 1
        elif not target.is_file() or target.read_bytes() != source.read_bytes():
            print(f"Kept {target}, which differs from the shipped file.")
    print(f"Copied {copied} file(s) to {destination}. To train on the sample:")
    print(f"  allennlp train {destination / 'en_de_clar.jsonnet'} --include-package clar_allennlp")
