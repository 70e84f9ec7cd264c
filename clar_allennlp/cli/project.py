"""`clar project`: make training data by carrying roles across parallel text."""

import argparse
import sys
from collections.abc import Iterator

from clar_allennlp.alignment.settings import DEFAULT_CONFIDENCE, Settings
from clar_allennlp.cli import bitext_options
from clar_allennlp.cli.options import Subparsers
from clar_allennlp.corpus import Sentence, write_corpus
from clar_allennlp.files import UserError


def add_parser(subparsers: Subparsers) -> None:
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
        type=bitext_options.fraction,
        default=DEFAULT_CONFIDENCE,
        help=f"of each role, and of its frame (default: {DEFAULT_CONFIDENCE})",
    )
    parser.add_argument(
        "--target-labels",
        action="store_true",
        help="rename the roles by the archive's CLAR pairs, and take its senses",
    )


def run(args: argparse.Namespace) -> None:
    if args.target_labels and not args.archive:
        raise UserError("--target-labels needs the --archive whose label pairs it uses")
    count = write_corpus(_sentences(args), args.output, inputs=bitext_options.input_paths(args))
    print(f"{count:,} sentence(s) got roles", file=sys.stderr if args.output == "-" else None)


def _sentences(args: argparse.Namespace) -> Iterator[Sentence]:
    from more_itertools import flatten, peekable

    from clar_allennlp.alignment.projection import project

    text, labeller = bitext_options.read_text(args), bitext_options.load_labeller(args)
    pairs = flatten(bitext_options.completed(args, text, labeller, sides=(0,)))
    settings = Settings(verbs_only=args.verbs_only)
    sentences: Iterator[Sentence] = (project(pair, args.min_confidence, settings) for pair in pairs)
    if labeller is not None and args.target_labels:
        from clar_allennlp.bitext.target_labels import in_target_labels

        sentences = in_target_labels(sentences, labeller, args.archive, *args.languages)
    kept = peekable(sentence for sentence in sentences if sentence.frames)
    if not kept:
        raise UserError("no role could be projected: check the links, or lower --min-confidence")
    yield from kept
