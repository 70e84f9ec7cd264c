"""`clar convert`: rewrite a corpus in another format."""

import argparse

from clar_allennlp.cli.options import Subparsers, add_encoding
from clar_allennlp.corpus import OUTPUT_FORMATS, read_corpus, write_corpus


def add_parser(subparsers: Subparsers) -> None:
    """Add the command and its options."""
    summary = "rewrite a corpus in another format"
    parser = subparsers.add_parser("convert", help=summary, description=summary)
    parser.add_argument(
        "input",
        metavar="IN",
        help="CoNLL-2009, CoNLL-U, Universal Proposition Banks, Finnish PropBank or JSON Lines, "
        "compressed or not; - is standard input",
    )
    parser.add_argument(
        "output",
        metavar="OUT",
        help="the extension picks the format: .conll09, .conllu, .conllup or .jsonl, which .gz "
        "may follow; - is standard output, which gets CoNLL-2009",
    )
    parser.add_argument(
        "--to",
        choices=OUTPUT_FORMATS,
        help="the output's format, whatever its extension; up1 is UP 1.0's English layout",
    )
    parser.add_argument("--words", metavar="UD_FILE", help="the UD file that UP 2.0 annotates")
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    """Read the input and write it again, one sentence at a time."""
    sentences = read_corpus(args.input, words=args.words, encoding=args.encoding)
    write_corpus(sentences, args.output, format=args.to, inputs=(args.input, args.words))
