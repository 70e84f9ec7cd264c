"""`clar align`: align predicates and arguments across parallel text."""

import argparse
import gc
import json
import os
import sys
from dataclasses import fields
from typing import Any

from clar_allennlp.alignment.settings import DEFAULT_ALPHA, DEFAULT_BETA, Settings
from clar_allennlp.cli import bitext_options
from clar_allennlp.cli.bitext_options import fraction
from clar_allennlp.cli.options import Subparsers
from clar_allennlp.files import UserError


def add_parser(subparsers: Subparsers) -> None:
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
        group.add_argument(f"--{name}", metavar="X", type=fraction, default=default, help=text)
    for name, default, what in (
        ("alpha", DEFAULT_ALPHA, "predicates"),
        ("beta", DEFAULT_BETA, "roles"),
    ):
        text = f"the weight of the {what}' probabilities (default: {default}, or the model's)"
        group.add_argument(f"--{name}", metavar="X", type=fraction, help=text)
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
    from clar_allennlp.alignment.aligner import Aligner
    from clar_allennlp.alignment.evaluation import Evaluation
    from clar_allennlp.alignment.model_file import load_model
    from clar_allennlp.alignment.spool import Spool
    from clar_allennlp.reports.alignment_files import AlignmentFiles, AlignmentPaths

    gc.set_threshold(200_000)  # there are many small lists, and no cycles among them
    weights = {name: x for name in ("alpha", "beta") if (x := getattr(args, name)) is not None}
    if weights and (args.tune or args.overlap_only):
        raise UserError("--alpha and --beta go with neither --tune nor --overlap-only")
    if args.overlap_only and args.save_model:
        raise UserError("--overlap-only learns no model to save")
    if args.jobs < 1:
        raise UserError("--jobs must be at least 1")
    settings = Settings(*(getattr(args, field.name) for field in fields(Settings)))
    paths = AlignmentPaths(*(getattr(args, field.name) for field in fields(AlignmentPaths)))
    with AlignmentFiles(paths, bitext_options.input_paths(args)) as files:
        text = bitext_options.read_text(args)
        own_words = any(side.split_by_rules for side in text.sides)
        if own_words and args.save_links:
            raise UserError(
                "--save-links would count words that no file has: first split the text with "
                "`clar label --from lines --output FILE.jsonl`, and align that"
            )
        model = load_model(args.model) if args.model else None
        gold = args.gold and Evaluation(
            args.gold, text.size, settings, args.gold_base, args.encoding
        )
        chunks = bitext_options.completed(
            args, text, bitext_options.load_labeller(args), sides=(0, 1)
        )
        if chunks is not text:
            chunks = Spool(chunks)
        aligner = Aligner(chunks, settings, args.jobs, text.size)
        if model is not None:
            if aligner.is_reversed(model):
                raise UserError(
                    f"{args.model} was learnt with source and target the other way round"
                )
            vars(model).update(weights)
        elif not args.overlap_only:
            model = aligner.learn(tune=args.tune, **weights)
        summary = files.write(chunks, aligner.stream(model), model, gold, own_words)
    busy = "-" in vars(paths).values()
    print(json.dumps(summary) if args.json else _lines(summary), file=sys.stderr if busy else None)


def _lines(summary: dict[str, Any]) -> str:
    kinds = ", ".join(f"{kind} {count:,}" for kind, count in summary["kinds"].items())
    lines = [
        f"{summary['pairs']:,} predicate pairs in {summary['sentences']:,} sentence pairs: {kinds}"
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
