"""`clar label`: find predicates, senses and roles in text or in a corpus file."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from clar_allennlp.cli.options import Subparsers, add_encoding
from clar_allennlp.corpus import write_corpus
from clar_allennlp.corpus.writing import format_suffix
from clar_allennlp.files import UserError, atomic_output
from clar_allennlp.text.requests import INPUT_FORMATS, Request, read_requests

_VIEWS = {".jsonl": "jsonl", ".html": "html"}


def add_parser(subparsers: Subparsers) -> None:
    summary = "label text or a corpus with a trained archive"
    parser = subparsers.add_parser("label", help=summary, description=summary)
    parser.add_argument("archive", metavar="ARCHIVE", help="a model.tar.gz, or a run's folder")
    parser.add_argument(
        "input",
        metavar="IN",
        nargs="?",
        default="-",
        help="plain text, JSON Lines, CoNLL-U or CoNLL-2009 (default: standard input)",
    )
    parser.add_argument("--language", metavar="L", help="for input that names none")
    parser.add_argument(
        "--output",
        metavar="OUT",
        default="-",
        help="the extension picks the format: .jsonl, .conll09, .conllu or .html "
        "(default: a readable view on standard output)",
    )
    parser.add_argument(
        "--from",
        dest="input_format",
        choices=INPUT_FORMATS,
        help="by default the content tells; `text` splits lines into sentences, `lines` doesn't, "
        "and `words` splits only at spaces",
    )
    parser.add_argument(
        "--to", choices=("view", "jsonl", "conll", "html"), help="for standard output"
    )
    parser.add_argument("--fast", action="store_true", help="run the encoder in 8 bits on a CPU")
    parser.add_argument("--verbs-only", action="store_true", help="find only verbal predicates")
    parser.add_argument(
        "--find-predicates", action="store_true", help="ignore the predicates marked in the input"
    )
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    # Mistakes in the paths show before the slow imports.
    view = args.to or "view"
    if args.output != "-":
        if args.to is not None:
            raise UserError("--to is for standard output; a file's extension picks its format")
        view = _VIEWS.get(format_suffix(args.output, also=[".html"]), "conll")
    if args.input != "-":
        Path(args.input).stat()
    from clar_allennlp.inference.labeller import Labeller

    labeller = Labeller.load(args.archive, fast=args.fast, verbs_only=args.verbs_only)
    language = args.language or labeller.only_language
    if language is not None:
        labeller.label_set(language)
    requests = read_requests(args.input, language, args.input_format, args.encoding)
    if args.find_predicates:
        requests = (
            replace(r, sentence=replace(r.sentence, frames=[]), predicates_given=False)
            for r in requests
        )
    quiet = True if args.output == "-" else None  # None hides the bar unless on a terminal
    answers = tqdm(labeller.stream(requests, args.input), unit=" sentences", disable=quiet)
    _write(iter(answers), view, args.output, [args.input, args.archive])


def _write(answers: Iterator[Request], view: str, path: str, inputs: list[str]) -> None:
    from clar_allennlp.reports.frames import format_for_terminal, write_frames_page

    sentences = (answer.sentence for answer in answers if answer.sentence.words)
    if view == "conll":
        write_corpus(sentences, path, inputs=inputs)
    elif view == "html":
        write_frames_page(sentences, path, inputs)
    else:
        records = (json.dumps(answer.to_json(), ensure_ascii=False) + "\n" for answer in answers)
        with atomic_output(path, inputs=inputs) as file:
            file.writelines(records if view == "jsonl" else map(format_for_terminal, sentences))
