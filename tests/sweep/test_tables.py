"""The statistics in `clar sweep`'s tables, on runs whose counts are made up."""

import csv
import subprocess
import sys
from pathlib import Path

import pytest

from clar_allennlp.cli.main import main
from clar_allennlp.sweep.plan import read_sweep
from clar_allennlp.sweep.store import RunFolder

LIBRARY = Path(__file__).parents[2] / "training_configs" / "sweep.libsonnet"
GRID = f"""
(import '{LIBRARY}').grid(
  ['base', 'steady', 'lucky', '=same|1'], ['a', 'b'], seeds=[1, 2], means={{both: ['a', 'b']}},
  config=function(method, setting, seed) {{name: [method, setting, seed]}},
  tests=function(setting) {{test: {{language: 'de', path: setting}}}},
)"""
COMMAND = ["sweep", "s.jsonnet", "--table-only", "--output", "out"]


def correct_items(run):
    """Of 100 in each of 50 sentences, which vary far more than the methods do."""
    correct = [sentence + 2 * run.seed for sentence in range(50)]
    if run.method == "steady":
        return [count + (1 if run.setting == "a" else 3) for count in correct]
    if run.method == "lucky":
        correct[0] += 50
    return correct


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"s.jsonnet": GRID, "a": "a", "b": "b"}.items():
        Path(name).write_text(text)
    for run in read_sweep("s.jsonnet").runs:
        if (run.method, run.setting, run.seed) != ("lucky", "b", 1):
            folder = RunFolder.of(run, Path("runs/sweeps"))
            folder.mark_trained()
            counts = [(count, 100, 100) for count in correct_items(run)]
            folder.write(run.evaluations[0], {"semantic": counts})
    assert main(COMMAND) == 0
    with Path("out.csv").open(newline="") as file:
        return {(row["setting"], row["method"]): row for row in csv.DictReader(file)}


def test_mean_and_spread_are_over_seeds(table):
    assert float(table["a", "base"]["f1"]) == 27.5
    assert float(table["a", "base"]["f1_sd"]) == pytest.approx(2**0.5, abs=1e-3)
    assert float(table["both", "steady"]["f1"]) == 29.5
    assert "27.50 ± 1.41" in Path("out.md").read_text(encoding="utf-8")


def test_only_a_gain_that_holds_across_sentences_is_significant(table):
    steady, lucky, same = (table["a", method] for method in ("steady", "lucky", "'=same|1"))
    assert float(steady["difference"]) == float(lucky["difference"]) == 1
    assert float(steady["p"]) < 0.001 and float(steady["low"]) == 1
    assert float(lucky["p"]) > 0.2 and float(lucky["low"]) == 0
    assert float(same["p"]) == 1
    assert table["a", "base"]["p"] == ""
    assert float(table["both", "steady"]["difference"]) == 2


def test_an_unfinished_cell_is_compared_on_the_seeds_that_it_has(table):
    for setting in ("b", "both"):
        row = table[setting, "lucky"]
        assert (row["seeds"], row["f1_sd"], float(row["difference"])) == ("1", "", 1)


def test_labels_stay_text(table):
    assert "=same\\|1" in Path("out.md").read_text(encoding="utf-8")
    assert ",=same" not in Path("out.csv").read_text() + Path("out.runs.csv").read_text()


def test_another_process_gives_the_same_table_without_torch(table):
    before = Path("out.csv").read_bytes()
    code = (
        f"import sys, clar_allennlp.cli.main as m; m.main({COMMAND}); print('torch' in sys.modules)"
    )
    Path("out.csv").unlink()
    output = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8")
    assert output.endswith("False\n")
    assert Path("out.csv").read_bytes() == before
