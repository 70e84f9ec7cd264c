"""`clar adapt`: add a language to an archive, from a few labelled sentences."""

import argparse

from clar_allennlp.cli.options import Subparsers, add_encoding
from clar_allennlp.cli.score import tally_table


def add_parser(subparsers: Subparsers) -> None:
    """Adds the command and its options."""
    summary = "add a language to an archive, from a few sentences in your own roles"
    parser = subparsers.add_parser("adapt", help=summary, description=summary)
    parser.add_argument("archive", metavar="ARCHIVE", help="`pretrained`, or a trained model")
    parser.add_argument("train", metavar="TRAIN", help="a corpus with your labelled sentences")
    parser.add_argument("--language", metavar="L", required=True, help="the language to add")
    parser.add_argument("--output", metavar="OUT.tar.gz", required=True, help="the new archive")
    parser.add_argument("--treebank", metavar="FILE", help="sentences with trees, and no roles")
    scoring = parser.add_mutually_exclusive_group()
    scoring.add_argument("--dev", metavar="FILE", help="labelled sentences to score")
    scoring.add_argument(
        "--folds", metavar="N", type=int, help="score TRAIN by cross-validation, in N more runs"
    )
    parser.add_argument("--pairs", metavar="FILE", help="a table of your role, and the archive's")
    parser.add_argument("--labels", metavar="L", help="the archive's label set to pair with")
    parser.add_argument("--device", metavar="cpu|cuda:N", help="(default: a GPU if one works)")
    parser.add_argument("--seed", metavar="N", type=int, default=1, help="(default: 1)")
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    """Adapts the archive, and prints the pairs and any scores."""
    from tabulate import tabulate

    from clar_allennlp.training.adapting import adapt

    result = adapt(**{name: value for name, value in vars(args).items() if name != "command"})
    print(f"Paired {len(result.pairs)} role(s):\n")
    print(tabulate(result.pairs.items(), (args.language, result.source), disable_numparse=True))
    if result.untaught:
        print(f"\nNo sentence has {', '.join(result.untaught)}. If it should, check the spelling.")
    if result.score is not None and result.interval is not None:
        where = f"on {args.dev}" if args.dev else f"over {args.folds} folds"
        f1, (low, high) = result.score.arguments.f1, result.interval
        print(f"\nArgument F1 {where}, with predicates given: {100 * f1:.1f}", end=" ")
        print(f"(95% interval: {100 * low:.1f} to {100 * high:.1f})\n")
        print(tally_table("role", result.score.labels))
    print(f"\nWrote {args.output}")
