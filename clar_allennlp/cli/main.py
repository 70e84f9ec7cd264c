"""Dispatches to a command, and turns a user's mistake into one line on standard error."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from clar_allennlp.cli import (
    adapt,
    align,
    bundle,
    cache,
    convert,
    export,
    init,
    label,
    project,
    report,
    score,
    sweep,
)
from clar_allennlp.compat.installation import ALLENNLP_MODULES, is_for_exports_only, missing_step
from clar_allennlp.files import UserError

# Each module has `add_parser(subparsers)`, which adds the command of the module's own name, and
# `run(args)`, which may return an exit code.
COMMANDS = (
    adapt,
    align,
    bundle,
    cache,
    convert,
    export,
    init,
    label,
    project,
    report,
    score,
    sweep,
)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command that `argv` or else the command line names, and returns its exit status."""
    if step := missing_step():
        print(f"clar: {step}", file=sys.stderr)
    parser = argparse.ArgumentParser(
        prog="clar", description="Cross-lingual semantic role labelling."
    )
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    commands = {}
    for module in COMMANDS:
        module.add_parser(subparsers)
        commands[module.__name__.rpartition(".")[2]] = module.run
    args = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as in our files, whatever the locale
    try:
        code = commands[args.command](args)
        sys.stdout.flush()  # so that a closed pipe or a full disk is met here
    except KeyboardInterrupt:
        return _fail(args, "interrupted", code=130)
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _fail(args, "the output was closed before the end", code=141)
    except OSError as error:
        return _fail(args, f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ModuleNotFoundError as error:
        if is_for_exports_only():
            cause = "this install only labels with a folder of `clar export`"
            return _fail(args, f"this needs {error.name}, and so the full install; {cause}")
        if (error.name or "").partition(".")[0] not in ALLENNLP_MODULES:
            raise
        return _fail(args, "this command needs AllenNLP")
    except UserError as error:
        return _fail(args, str(error))
    return code or 0


def _fail(args: argparse.Namespace, message: str, code: int = 1) -> int:
    print(f"clar {args.command}: error: {message}", file=sys.stderr)
    return code
