"""`clar export`: write a model as a folder that labels without torch or AllenNLP."""

import argparse

from clar_allennlp.cli.options import Subparsers


def add_parser(subparsers: Subparsers) -> None:
    """Adds the command and its options."""
    summary = "write a model as a folder that labels without torch, AllenNLP or a network"
    parser = subparsers.add_parser("export", help=summary, description=summary)
    parser.add_argument("archive", metavar="ARCHIVE", help="a model.tar.gz, or a finished run")
    parser.add_argument("--output", metavar="DIR", required=True, help="a new or empty folder")


def run(args: argparse.Namespace) -> None:
    """Writes the export."""
    from clar_allennlp.inference.exports.standalone import export_archive

    export_archive(args.archive, args.output)
