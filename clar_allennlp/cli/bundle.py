"""`clar bundle`: make an archive that needs no network."""

import argparse

from clar_allennlp.cli.options import Subparsers


def add_parser(subparsers: Subparsers) -> None:
    """Adds the command and its options."""
    summary = "copy an archive with its transformer inside, for a machine with no network"
    parser = subparsers.add_parser("bundle", help=summary, description=summary)
    parser.add_argument("archive", metavar="ARCHIVE")
    parser.add_argument("--output", metavar="OUT.tar.gz", required=True)


def run(args: argparse.Namespace) -> None:
    """Writes the self-contained copy of the archive."""
    from clar_allennlp.inference.archives import bundle_archive

    bundle_archive(args.archive, args.output)
