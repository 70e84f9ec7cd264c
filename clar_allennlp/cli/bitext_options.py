"""The input options that `clar align` and `clar project` share."""

import argparse
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from clar_allennlp.cli.options import add_encoding
from clar_allennlp.files import CorpusError, UserError

if TYPE_CHECKING:
    from clar_allennlp.alignment.pair import SentencePair
    from clar_allennlp.bitext.sides import ParallelText
    from clar_allennlp.inference.labeller import Labeller


def fraction(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not from 0 to 1")
    return float(text)


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a corpus, or text with a sentence a line")
    parser.add_argument("target", metavar="TARGET", help="its translation, sentence by sentence")
    group = parser.add_argument_group("roles and word links")
    group.add_argument("--archive", help="a trained model, to label the sentences without roles")
    group.add_argument("--languages", nargs=2, metavar=("L1", "L2"), help="of SOURCE and TARGET")
    group.add_argument("--verbs-only", action="store_true", help="take only verbal predicates")
    links = group.add_mutually_exclusive_group()
    links.add_argument("--links", metavar="FILE", help="word links, as source-target `i-j`")
    links.add_argument(
        "--encoder",
        metavar="NAME",
        help="a multilingual Hugging Face encoder to find them (default: the archive's, or mBERT)",
    )
    group.add_argument(
        "--layers", metavar="N", type=int, help="how many of its layers to run (default: 2/3)"
    )
    group.add_argument(
        "--links-base", type=int, choices=(0, 1), help="the first word's position (default: 0)"
    )
    for side in "source", "target":
        group.add_argument(f"--{side}-words", metavar="UD_FILE", help="for a UP 2.0 file")
    add_encoding(parser)


def input_paths(args: argparse.Namespace) -> list[str | None]:
    names = "source", "target", "source_words", "target_words", "links", "archive", "model", "gold"
    return [getattr(args, name, None) for name in names]


def read_text(args: argparse.Namespace) -> "ParallelText":
    from clar_allennlp.bitext.sides import ParallelFile, ParallelText

    if args.archive and not args.languages:
        raise UserError("--archive needs the files' languages: --languages L1 L2")
    if input_paths(args).count("-") > 1:
        raise UserError("only one of the files can be standard input")
    # The positions in a user's own file count the words between spaces.
    at_spaces = bool(args.links or getattr(args, "gold", None) or not args.languages)
    languages = args.languages or (None, None)
    source = ParallelFile(args.source, languages[0], args.source_words, at_spaces)
    target = ParallelFile(args.target, languages[1], args.target_words, at_spaces)
    return ParallelText(source, target, args.links, args.links_base, args.encoding)


def load_labeller(args: argparse.Namespace) -> "Labeller | None":
    if not args.archive:
        return None
    from clar_allennlp.inference.labeller import Labeller

    return Labeller.load(args.archive, verbs_only=args.verbs_only)


def completed(
    args: argparse.Namespace,
    text: "ParallelText",
    labeller: "Labeller | None",
    sides: Sequence[int],
) -> "Iterable[Iterable[SentencePair]]":
    """The text's chunks with links, and with roles on `sides`."""
    if labeller is None:
        for side in sides:
            if not text.sides[side].has_predicates():
                cause = "it has no roles; to label it, pass --archive ARCHIVE --languages L1 L2"
                raise CorpusError(text.sides[side].path, None, cause)
        if args.links:
            return text
    from clar_allennlp.bitext.completion import choose_linker, complete

    linker = None if args.links else choose_linker(args.encoder, args.layers, labeller)
    return complete(text, linker, labeller, [args.languages[side] for side in sides if labeller])
