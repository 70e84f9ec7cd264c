"""`clar convert`: rewrite a corpus in another format."""

import argparse

from clar_allennlp.cli.options import Subparsers, add_encoding
from clar_allennlp.corpus import read_corpus, write_corpus


def add_parser(subparsers: Subparsers) -> None:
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
        help="the extension picks the format: .conll09, .conllu or .jsonl, which .gz may follow; "
        "- writes CoNLL-2009 to standard output",
    )
    parser.add_argument("--words", metavar="UD_FILE", help="the UD file that UP 2.0 annotates")
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    sentences = read_corpus(args.input, words=args.words, encoding=args.encoding)
    write_corpus(sentences, args.output, inputs=(args.input, args.words))
