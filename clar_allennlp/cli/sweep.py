"""`clar sweep`: train methods x settings x seeds, and compare them in one table."""

import argparse
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from clar_allennlp.cli.options import Subparsers
from clar_allennlp.files import UserError, atomic_output

if TYPE_CHECKING:
    from clar_allennlp.sweep.plan import Run, Sweep


def add_parser(subparsers: Subparsers) -> None:
    """Adds the command and its options."""
    summary = "train methods x settings x seeds, and compare them in one table"
    parser = subparsers.add_parser("sweep", help=summary, description=summary)
    parser.add_argument("sweep", metavar="SWEEP.jsonnet", help="a call of sweep.libsonnet's `grid`")
    parser.add_argument(
        "--runs",
        metavar="DIR",
        type=Path,
        default=Path("runs", "sweeps"),
        help="sweeps that share it train identical configs once (default: runs/sweeps)",
    )
    parser.add_argument(
        "--jobs", metavar="N", type=int, default=1, help="runs at a time, which split the cores"
    )
    parser.add_argument(
        "--output",
        metavar="PREFIX",
        help="for PREFIX.md, PREFIX.csv and PREFIX.runs.csv (default: DIR/<the sweep's name>)",
    )
    parser.add_argument(
        "--table-only", action="store_true", help="train nothing, and show the finished runs"
    )
    parser.add_argument(
        "--include-package",
        metavar="NAME",
        action="append",
        default=[],
        help="a package with your own AllenNLP components",
    )


def run(args: argparse.Namespace) -> int:
    """Trains the unfinished runs and writes the tables. Returns 1 if any run failed."""
    from clar_allennlp.sweep.plan import read_sweep
    from clar_allennlp.sweep.pool import unfinished

    if args.jobs < 1:
        raise UserError("--jobs must be at least 1")
    sweep = read_sweep(args.sweep)
    waiting = unfinished(sweep, args.runs)
    total = len({run.key for run in sweep.runs})
    _say(f"{total - len(waiting)} of {total} runs are finished in {args.runs}")
    failures = _train(waiting, args) if waiting and not args.table_only else []
    _report(sweep, args)
    if failures:
        _say("\n".join([f"{len(failures)} run(s) failed:", *failures]))
    return 1 if failures else 0


def _train(runs: "list[Run]", args: argparse.Namespace) -> list[str]:
    from clar_allennlp.sweep.pool import execute
    from clar_allennlp.sweep.store import RunFolder

    failures = []
    start = time.monotonic()
    for done, outcome in enumerate(execute(runs, args.runs, args.jobs, args.include_package), 1):
        folder = RunFolder.of(outcome.run, args.runs)
        news = f"{outcome.run}: {outcome.seconds:.0f} s, {folder.path}"
        if outcome.error is not None:
            news = f"{outcome.run} FAILED: {outcome.error} (see {folder.log})"
            failures.append(f"  {news}")
        minutes = (time.monotonic() - start) / done * (len(runs) - done) / 60
        _say(f"[{done}/{len(runs)}, {minutes:.0f} min left] {news}")
    return failures


def _report(sweep: "Sweep", args: argparse.Namespace) -> None:
    from clar_allennlp.sweep import tables
    from clar_allennlp.sweep.summary import read_results, summarise

    results = list(read_results(sweep, args.runs))
    if not results:
        return
    rows = list(summarise(sweep, results))
    text = tables.markdown(rows, sweep.baseline)
    print(text, end="", flush=True)
    prefix, inputs = args.output or args.runs / Path(args.sweep).stem, [args.sweep]
    with atomic_output(f"{prefix}.md", inputs=inputs) as file:
        file.write(text)
    tables.write_summary_csv(rows, Path(f"{prefix}.csv"), inputs)
    tables.write_runs_csv(results, Path(f"{prefix}.runs.csv"), inputs)
    _say(f"Wrote {prefix}.md, {prefix}.csv and {prefix}.runs.csv")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
