"""What the commands' parsers share."""

import argparse
from typing import TypeAlias

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_encoding(parser: argparse.ArgumentParser) -> None:
    """Adds the option `--encoding` to a command."""
    parser.add_argument(
        "--encoding", default="utf-8", help="the encoding of the input files (default: utf-8)"
    )
