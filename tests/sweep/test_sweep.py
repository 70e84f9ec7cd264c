"""`clar sweep`, from the sweep file to the tables."""

import csv
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from clar_allennlp.cli.main import main
from clar_allennlp.corpus import read_corpus, write_corpus
from clar_allennlp.sweep import worker
from clar_allennlp.sweep.plan import read_sweep
from tests.stand_ins import CONFIGS, sample_file
from tests.training import metrics

HEADER = """
local clar = import '%s/clar.libsonnet';
local sweep = import '%s/sweep.libsonnet';
local data = {
  en: { train: 'en.conll09', max_sentences: 30 },
  de: { train: 'train.conll09', dev: 'dev.conll09', max_sentences: 30 },
};
local experiment(method, seed=1, epochs=2, steps=60, options={}) = clar.experiment(
  data, 'en', 'de', method, clar.bert(std.extVar('STAND_IN')), seed=seed,
  epochs=epochs, batches_per_epoch=steps, batch_size=4, learning_rate=0.005, clar=options);
local quick(method, setting, seed) = experiment('monolingual', seed, 1, 1);
local dev = { language: 'de', path: 'dev.conll09' };
""" % (CONFIGS, CONFIGS)  # noqa: UP031  (Jsonnet is full of braces)


@pytest.fixture
def sweep(tmp_path, monkeypatch, tiny_bert, capsys):
    """Runs `sweep.grid(arguments)` in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STAND_IN", tiny_bert)
    for split in ("train", "dev"):
        shutil.copy(sample_file("de", split), f"{split}.conll09")
    # With one English role, many-to-one pairs merge the German roles whatever the weights are.
    english = list(read_corpus(sample_file("en", "dev")))
    for argument in (a for s in english for frame in s.frames for a in frame.arguments):
        argument.role = "ANY"
    write_corpus(english, "en.conll09")

    def run(arguments, *options):
        Path("s.jsonnet").write_text(f"{HEADER} sweep.grid({arguments})")
        code = main(["sweep", "s.jsonnet", "--runs", "runs", *options])
        return code, *capsys.readouterr()

    return run


def read_csv(path="runs/s.runs.csv"):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def test_scores_are_those_of_training_and_other_sweeps_reuse_them(sweep):
    # A metric that never changes leaves the first epoch the best one.
    grid = """
      ['mono', 'many'], ['de'], seeds=[1], metric='arguments', last_epoch=true,
      config=function(method, setting, seed)
        if method == 'mono'
        then experiment('monolingual') {trainer+: {validation_metric: ['+loss', '-loss']}}
        else experiment('clar_paper', options={matcher: {targets_per_source: 99, keep: 'all'}}),
      tests=function(setting) {
        dev: dev, joined: dev {merge: 'pairs'}, source: {language: 'en', path: clar.sample.en.dev},
      }"""
    code, out, err = sweep(grid, "--jobs", "2")
    assert code == 0, err
    assert out == Path("runs/s.md").read_text(encoding="utf-8")
    rows = {(row["method"], row["test"]): row for row in read_csv()}
    f1 = {key: float(row["f1"]) for key, row in rows.items()}
    mono, many = (Path(rows[method, "dev"]["folder"]) for method in ("mono", "many"))
    best, last = (100 * metrics(mono)[f"{p}validation_de_argument_f1"] for p in ("best_", ""))
    assert best != last
    assert f1["mono", "dev"] == pytest.approx(best, abs=1e-3)
    assert f1["mono", "dev, last epoch"] == pytest.approx(last, abs=1e-3)
    assert ("many", "source") in f1 and ("mono", "source") not in f1
    assert f1["mono", "joined"] == f1["mono", "dev"] > 0
    assert f1["many", "joined"] > f1["many", "dev"]

    # Other labels, the same config, and a new test: the archive is scored and nothing trains.
    pairs = json.loads((many / "clar" / "pairs.json").read_text())["links"][0]["pairs"]
    merge = {pair["target"]: "like " + pair["source"] for pair in pairs}
    assert len(set(merge.values())) < len(merge)
    trained_at = (many / "model.tar.gz").stat().st_mtime_ns
    code, _, err = sweep(f"""
      ['renamed'], ['German'], seeds=[1], metric='arguments',
      config=function(method, setting, seed)
        experiment('clar_paper', options={{matcher: {{targets_per_source: 99, keep: 'all'}}}}),
      tests=function(setting) {{by_hand: dev {{merge: {json.dumps(merge)}}}}}""")
    assert code == 0, err
    assert (many / "model.tar.gz").stat().st_mtime_ns == trained_at
    assert [float(row["f1"]) for row in read_csv()] == [f1["many", "joined"]]


def test_failed_and_killed_runs_spare_the_rest_and_are_never_trusted(sweep, monkeypatch):
    train_model = worker.train_model

    def die_after_the_archive(params, *arguments, **options):
        doomed = params["random_seed"] == 2
        model = train_model(params, *arguments, **options)
        if doomed:
            os.kill(os.getpid(), signal.SIGKILL)
        return model

    grid = """['broken', 'killed', 'fine'], ['de'], seeds=[1], tests=function(setting) {dev: dev},
      config=function(method, setting, seed)
        quick(method, setting, if method == 'killed' then 2 else 1)
        + if method == 'broken' then {model+: {type: 'nonsense'}} else {}"""
    with monkeypatch.context() as patch:
        patch.setattr(worker, "train_model", die_after_the_archive)
        code, _, err = sweep(grid)
    assert code == 1
    assert "broken, de, seed 1 FAILED: ConfigurationError: nonsense" in err
    assert "killed, de, seed 1 FAILED: its process died with exit code -9" in err
    assert [row["method"] for row in read_csv()] == ["fine"]

    assert "1 of 3 runs are finished" in sweep(grid)[2]
    assert [row["method"] for row in read_csv()] == ["killed", "fine"]


def test_a_run_is_tied_to_its_config_and_to_the_content_of_its_files(sweep):
    grid = "['a', 'same'], ['de'], quick, function(setting) {dev: dev}, seeds=[1]"
    assert "0 of 1 runs" in sweep(grid)[2]
    assert "1 of 1 runs" in sweep(grid)[2]
    assert "0 of 1 runs" in sweep(grid.replace("[1]", "[2]"), "--table-only")[2]
    Path("train.conll09").touch()
    assert "1 of 1 runs" in sweep(grid, "--table-only")[2]
    Path("train.conll09").write_bytes(Path("dev.conll09").read_bytes())
    code, out, err = sweep(grid, "--table-only")
    assert (code, out) == (0, "") and "0 of 1 runs" in err


@pytest.mark.parametrize(
    ("test", "more", "message"),
    [
        ("dev {path: 'gone.txt'}", "", "1 missing file(s)"),
        ("dev {language: 'fi'}", "", "no run of 'de' trains on 'fi'"),
        ("dev {metrik: 'semantic'}", "", "a key of a test is 'metrik'"),
        ("dev", "baseline='b'", "baseline is 'b', but must be one of: a"),
        ("dev", "means={all: ['fi']}", "a setting of a mean is 'fi'"),
        ("dev", "seeds=[1, 1]", "none twice"),
        ("dev", "metric=std.extVar('NOT_SET')", "set the environment variable NOT_SET"),
        ("dev", "(", "s.jsonnet:"),
    ],
)
def test_a_mistake_is_one_line_and_nothing_trains(sweep, test, more, message):
    code, _, err = sweep(f"['a'], ['de'], quick, function(setting) {{t: {test}}}, {more}")
    assert code == 1 and message in err and err.count("\n") == 1
    assert not Path("runs").exists()


def test_the_manuals_sweep_evaluates(tmp_path):
    manual = (CONFIGS.parent / "docs" / "sweeps.md").read_text(encoding="utf-8")
    (tmp_path / "s.jsonnet").write_text(manual.split("```jsonnet")[1].split("```")[0])
    main(["init", str(tmp_path)])
    assert len({run.key for run in read_sweep(str(tmp_path / "s.jsonnet")).runs}) == 18
