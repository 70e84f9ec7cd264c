"""`clar cache`: show or clear the cache of vectors and exports."""

import argparse

from clar_allennlp.cli.options import Subparsers
from clar_allennlp.files import cache_directory
from clar_allennlp.files.identity import digest_files
from clar_allennlp.files.scratch import clear_leftovers


def add_parser(subparsers: Subparsers) -> None:
    """Adds the command and its options."""
    summary = "show the place and size of the cache of vectors and exports"
    parser = subparsers.add_parser("cache", help=summary, description=summary)
    parser.add_argument("--clear", action="store_true", help="empty it; nothing may be using it")


def run(args: argparse.Namespace) -> None:
    """Prints the cache's folder and size, after emptying it if that was asked for."""
    from clar_allennlp.data.feature_cache import cache_files
    from clar_allennlp.inference.exports.store import clear_exports, export_files

    if args.clear:
        clear_leftovers(cache_directory())
        clear_exports()
        for file in cache_files() + digest_files():
            file.unlink()
    vectors, exports = (
        sum(file.stat().st_size for file in files) / 1e6
        for files in (cache_files(), export_files())
    )
    print(f"{cache_directory()}: {vectors + exports:,.0f} MB")
    print(f"  word vectors for training: {vectors:,.0f} MB")
    print(f"  ONNX exports for labelling: {exports:,.0f} MB")
