"""`clar cache`: show or clear the feature cache."""

import argparse

from clar_allennlp.cli.options import Subparsers
from clar_allennlp.files import cache_directory
from clar_allennlp.files.scratch import clear_leftovers


def add_parser(subparsers: Subparsers) -> None:
    """Adds the command and its options."""
    summary = "show the place and size of the feature cache"
    parser = subparsers.add_parser("cache", help=summary, description=summary)
    parser.add_argument("--clear", action="store_true", help="empty it; nothing may be training")


def run(args: argparse.Namespace) -> None:
    """Prints the cache's folder and size, after emptying it if that was asked for."""
    from clar_allennlp.data.feature_cache import cache_files

    if args.clear:
        clear_leftovers(cache_directory())
        for file in cache_files():
            file.unlink()
    megabytes = sum(file.stat().st_size for file in cache_files()) / 1e6
    print(f"{cache_directory()}: {megabytes:,.0f} MB")
