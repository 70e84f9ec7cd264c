"""`clar cache`: show or clear the feature cache."""

import argparse

from clar_allennlp.cli.options import Subparsers


def add_parser(subparsers: Subparsers) -> None:
    summary = "show the place and size of the feature cache"
    parser = subparsers.add_parser("cache", help=summary, description=summary)
    parser.add_argument("--clear", action="store_true", help="empty it; nothing may be training")


def run(args: argparse.Namespace) -> None:
    from clar_allennlp.data.feature_cache import cache_directory, cache_files

    if args.clear:
        for file in cache_files():
            file.unlink()
    print(
        f"{cache_directory()}: {sum(file.stat().st_size for file in cache_files()) / 1e6:,.0f} MB"
    )
