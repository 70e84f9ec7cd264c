"""`clar score`: the CoNLL-2009 semantic score of a file."""

import argparse
import json

from clar_allennlp.cli.options import Subparsers, add_encoding
from clar_allennlp.scoring import Tally, read_merge, score_files


def add_parser(subparsers: Subparsers) -> None:
    """Add the command and its options."""
    summary = "compute the CoNLL-2009 semantic score"
    parser = subparsers.add_parser("score", help=summary, description=summary)
    parser.add_argument("gold", metavar="GOLD", help="the corpus with the right answers")
    parser.add_argument("system", metavar="SYSTEM", help="the same sentences as labelled")
    parser.add_argument("--json", action="store_true", help="print JSON, with rates from 0 to 1")
    parser.add_argument("--per-label", action="store_true", help="add a table of the roles")
    parser.add_argument(
        "--merge",
        metavar="FILE",
        help='rename roles on both sides first, by a JSON object like {"THL": "TWHEN"}',
    )
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    """Score the files, and print the result as a table or as JSON."""
    merge = read_merge(args.merge, args.encoding) if args.merge else None
    scorer = score_files(args.gold, args.system, merge=merge, encoding=args.encoding)
    if args.json:
        print(json.dumps(scorer.as_dict(), indent=2))
        return
    print(tally_table("", scorer.totals))
    if args.per_label and scorer.labels:
        print("\n" + tally_table("role", scorer.labels))


def tally_table(heading: str, tallies: dict[str, Tally]) -> str:
    """Returns a table with a row for each tally, under the `heading` of its first column."""
    from tabulate import tabulate

    rows = [
        (name, 100 * t.precision, 100 * t.recall, 100 * t.f1, t.correct, t.predicted, t.gold)
        for name, t in tallies.items()
    ]
    headers = (heading, "precision", "recall", "F1", "correct", "predicted", "gold")
    return tabulate(rows, headers, floatfmt=".2f", disable_numparse=[0])
