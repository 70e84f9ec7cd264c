"""`clar align`: align predicates and arguments across parallel text."""

import argparse
import json
import os
import sys
from typing import Any

from clar_allennlp.alignment.settings import DEFAULT_ALPHA, DEFAULT_BETA, Settings
from clar_allennlp.cli import bitext_options
from clar_allennlp.cli.options import Subparsers


def add_parser(subparsers: Subparsers) -> None:
    """Adds the command and its options, which are the keywords of the function `align`."""
    summary = "align predicates and arguments across parallel text"
    parser = subparsers.add_parser("align", help=summary, description=summary)
    bitext_options.add_inputs(parser)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    parser.add_argument(
        "--jobs", metavar="N", type=int, default=cores or 1, help="processes (default: all cores)"
    )

    group = parser.add_argument_group("method")
    for name, default, purpose in [
        ("threshold", Settings.threshold, "the lowest score of a predicate pair"),
        ("predicate-share", Settings.predicate_share, "the predicate word's weight in its frame"),
        ("unlinked-factor", Settings.unlinked_factor, "on the score of unlinked predicate words"),
    ]:
        text = f"{purpose} (default: {default})"
        group.add_argument(f"--{name}", metavar="X", type=float, default=default, help=text)
    for name, default, what in (
        ("alpha", DEFAULT_ALPHA, "predicates"),
        ("beta", DEFAULT_BETA, "roles"),
    ):
        text = f"the weight of the {what}' probabilities (default: {default}, or the model's)"
        group.add_argument(f"--{name}", metavar="X", type=float, help=text)
    choice = group.add_mutually_exclusive_group()
    choice.add_argument("--tune", action="store_true", help="find both weights by grid search")
    choice.add_argument("--model", metavar="FILE", help="use these probabilities, and learn none")
    choice.add_argument("--overlap-only", action="store_true", help="use no probabilities")

    group = parser.add_argument_group("output")
    group.add_argument(
        "--output", metavar="OUT.jsonl", default="-", help="(default: standard output)"
    )
    group.add_argument("--table", metavar="OUT.csv", help="counts of label against label")
    group.add_argument("--heat-map", metavar="OUT.svg", help="the same, drawn; or .png or .pdf")
    group.add_argument("--lexicon", metavar="OUT.csv", help="the aligned predicates' lemmas")
    group.add_argument("--html", metavar="OUT.html", help="sentence pairs with their links")
    group.add_argument("--save-model", metavar="FILE", help="the probabilities, for --model")
    group.add_argument("--save-links", metavar="FILE", help="the word links, for --links")
    group.add_argument("--gold", metavar="FILE", help="score against word links, or such output")
    group.add_argument("--gold-base", type=int, choices=(0, 1), help="as --links-base")
    group.add_argument("--json", action="store_true", help="print the summary as JSON")


def run(args: argparse.Namespace) -> None:
    """Aligns the files and prints the summary, on standard error if an output is in its way."""
    from clar_allennlp.bitext.aligning import align

    summary = align(**bitext_options.keywords(args)).summary
    outputs = args.output, args.table, args.lexicon, args.html, args.save_model, args.save_links
    text = json.dumps(summary) if args.json else _lines(summary)
    print(text, file=sys.stderr if "-" in outputs else None)


def _lines(summary: dict[str, Any]) -> str:
    kinds = ", ".join(f"{kind} {count:,}" for kind, count in summary["kinds"].items())
    lines = [
        f"{summary['pairs']:,} predicate pairs in {summary['sentences']:,} sentence pairs: {kinds}",
        *bitext_options.untranslated_lines(summary),
    ]
    if "alpha" in summary:
        lines.append(f"alpha {summary['alpha']}, beta {summary['beta']}")
    for name, score in summary.get("gold", {}).items():
        if isinstance(score, dict):
            rates = (100 * score[rate] for rate in ("precision", "recall", "f1"))
            lines.append("{}: precision {:.2f}, recall {:.2f}, F1 {:.2f}".format(name, *rates))
        else:
            lines.append(f"word links: alignment error rate {100 * score:.2f}")
    return "\n".join(lines)
