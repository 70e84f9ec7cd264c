"""`clar project`: make training data by carrying roles across parallel text."""

import argparse
import sys

from clar_allennlp.alignment.settings import DEFAULT_CONFIDENCE
from clar_allennlp.cli import bitext_options
from clar_allennlp.cli.options import Subparsers


def add_parser(subparsers: Subparsers) -> None:
    """Adds the command and its options, which are the keywords of the function `project`."""
    summary = "make training data by carrying roles onto translated sentences"
    parser = subparsers.add_parser("project", help=summary, description=summary)
    bitext_options.add_inputs(parser)
    parser.add_argument(
        "--output",
        metavar="OUT.conll09",
        default="-",
        help="the target sentences that got a frame (default: standard output)",
    )
    parser.add_argument(
        "--min-confidence",
        metavar="X",
        type=float,
        default=DEFAULT_CONFIDENCE,
        help=f"of each role, and of its frame (default: {DEFAULT_CONFIDENCE})",
    )
    parser.add_argument(
        "--target-labels",
        action="store_true",
        help="rename the roles by the archive's CLAR pairs, and take its senses",
    )


def run(args: argparse.Namespace) -> None:
    """Projects the roles and prints the summary, on standard error if the output is in its way."""
    from clar_allennlp.bitext.projecting import project

    summary = project(**bitext_options.keywords(args)).summary
    lines = [f"{summary['projected']:,} sentence(s) got roles"]
    lines += bitext_options.untranslated_lines(summary)
    print(*lines, sep="\n", file=sys.stderr if args.output == "-" else None)
