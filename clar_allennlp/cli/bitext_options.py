"""The input options that `clar align` and `clar project` share."""

import argparse
from typing import Any, get_args

from clar_allennlp.alignment.settings import Mismatches
from clar_allennlp.cli.options import add_encoding


def add_inputs(parser: argparse.ArgumentParser) -> None:
    """Adds the two files, and the options that say where their roles and links come from."""
    parser.add_argument("source", metavar="SOURCE", help="a corpus, or text with a sentence a line")
    parser.add_argument("target", metavar="TARGET", help="its translation, sentence by sentence")
    group = parser.add_argument_group("roles and word links")
    group.add_argument("--archive", help="a trained model, to label the sentences without roles")
    group.add_argument("--languages", nargs=2, metavar=("L1", "L2"), help="of SOURCE and TARGET")
    group.add_argument("--labels", metavar="L", help="one label set of the archive, for both sides")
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
        "--links-base", type=int, choices=(0, 1), help="the first word's position, if no link has 0"
    )
    group.add_argument(
        "--mismatches",
        choices=get_args(Mismatches),
        default="refuse",
        help="refuse files that are out of step and skip single pairs that are no translations "
        "(the default), skip both, or keep all pairs unchecked",
    )
    group.add_argument("--device", help="cpu or cuda:N (default: a GPU if one works)")
    for side in "source", "target":
        group.add_argument(f"--{side}-words", metavar="UD_FILE", help="for a UP 2.0 file")
    add_encoding(parser)


def keywords(args: argparse.Namespace) -> dict[str, Any]:
    """Gives the parsed options as keywords of `align` or `project`, which have the same names."""
    return {name: value for name, value in vars(args).items() if name not in ("command", "json")}


def untranslated_lines(summary: dict[str, Any]) -> list[str]:
    """Words the summary's count of pairs that are no translations, if there are any."""
    count, first = summary["untranslated"], summary["first_untranslated"]
    numbers = ", ".join(map(str, first)) + ", ..." * (count > len(first))
    line = f"{count:,} sentence pair(s) are no translations, and got nothing: {numbers}"
    return [line] if count else []
