"""`clar label`: find predicates, senses and roles in text or in corpus files."""

import argparse
import sys

from clar_allennlp.cli.options import Subparsers, add_encoding
from clar_allennlp.files import CorpusError, UserError
from clar_allennlp.labelling.destinations import SUFFIXES
from clar_allennlp.text.requests import INPUT_FORMATS


def add_parser(subparsers: Subparsers) -> None:
    """Add the command and its options."""
    summary = "label text or a corpus with a trained archive"
    parser = subparsers.add_parser("label", help=summary, description=summary)
    parser.add_argument(
        "archive",
        metavar="ARCHIVE",
        help="`pretrained`, a model.tar.gz, a run's folder or an export",
    )
    parser.add_argument(
        "inputs",
        metavar="IN",
        nargs="*",
        default=["-"],
        help="plain text, JSON Lines or corpus files, or folders of them (default: standard input)",
    )
    parser.add_argument("--language", metavar="L", help="the language of input that names none")
    parser.add_argument(
        "--labels", metavar="L", help="use this language's roles, whatever the input's language"
    )
    parser.add_argument(
        "--output",
        metavar="OUT",
        default="-",
        help="a file, whose extension picks the format: .jsonl, .conll09, .conllu, .conllup or "
        ".html; or DIR/, for one file for each input (default: a readable view on standard output)",
    )
    parser.add_argument(
        "--from",
        dest="input_format",
        choices=INPUT_FORMATS,
        help="by default the content tells; `text` finds the sentences, `lines` has one on each "
        "line, and `words` has too and is split only at spaces",
    )
    parser.add_argument(
        "--to",
        dest="output_format",
        choices=SUFFIXES,
        help="the output's format; up1 is UP 1.0's layout, and srl_bert is allennlp-models' JSON",
    )
    parser.add_argument(
        "--device", metavar="cpu|cuda:N", help="where to run (default: a GPU, if one works)"
    )
    for name, text in {
        "--fast": "run faster on a CPU, for a little accuracy",
        "--verbs-only": "find only verbal predicates",
        "--find-predicates": "ignore the predicates marked in the input",
        "--ignore-trees": "work from the words, even where the input has trees and tags",
        "--keep-going": "report bad sentences and files, label the rest, and exit with status 1",
    }.items():
        parser.add_argument(name, action="store_true", help=text)
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    """Label the inputs, and print each fault that `--keep-going` passes over."""
    from tqdm import tqdm

    from clar_allennlp.labelling.files import label_files

    faults = 0

    def print_fault(error: CorpusError) -> None:
        nonlocal faults
        faults += 1
        tqdm.write(f"clar label: skipped: {error}", file=sys.stderr)

    label_files(
        args.archive,
        args.inputs,
        args.output,
        language=args.language,
        input_format=args.input_format,
        output_format=args.output_format,
        encoding=args.encoding,
        find_predicates=args.find_predicates,
        on_error=print_fault if args.keep_going else None,
        fast=args.fast,
        verbs_only=args.verbs_only,
        device=args.device,
        labels=args.labels,
        ignore_trees=args.ignore_trees,
    )
    if faults:
        raise UserError(f"{faults:,} bad sentence(s) or file(s) skipped; the rest is labelled")
