"""`clar report`: one HTML page about a run."""

import argparse
import re
import sys
from collections import defaultdict

from clar_allennlp.cli.options import Subparsers, add_encoding


def add_parser(subparsers: Subparsers) -> None:
    """Declares the command's arguments."""
    summary = "write a run's label pairs, curves and scores as one HTML page"
    parser = subparsers.add_parser("report", help=summary, description=summary)
    parser.add_argument("run", metavar="RUN_DIR", help="the folder that `allennlp train` wrote")
    parser.add_argument("--output", metavar="OUT.html", required=True)
    parser.add_argument(
        "--gold",
        metavar="[LANGUAGE=]FILE",
        action="append",
        default=[],
        help="score this corpus in place of the run's dev files; may be repeated "
        "(default language: the run's target)",
    )
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    """Writes the page, and warns of each part that it lacks."""
    from clar_allennlp.reports.report import write_report

    gold = defaultdict(list)
    for value in args.gold:
        named = re.fullmatch(r"([\w-]+)=(.+)", value)
        language, path = named.groups() if named else (None, value)
        gold[language].append({"path": path, "encoding": args.encoding})
    for problem in write_report(args.run, args.output, gold):
        print(f"clar report: warning: {problem}", file=sys.stderr)
