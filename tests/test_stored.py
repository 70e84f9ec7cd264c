"""What users stored with a released version opens whole, and gives the same answers."""

import json
import shutil
from pathlib import Path

import pytest

from clar_allennlp.clar.record import Record
from clar_allennlp.cli.main import main
from clar_allennlp.inference.labeller import Labeller
from tests.training import train

STORED = Path(__file__).with_name("stored")


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))


def read_lines(name):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def split_off_scores(sentences):
    """The labels of each sentence's frames, and all the arguments' scores."""
    labels = [
        [
            (
                f["predicate"],
                f["sense"],
                [(a["role"], a["head"], a["span"]) for a in f["arguments"]],
            )
            for f in sentence["frames"]
        ]
        for sentence in sentences
    ]
    return labels, [a["score"] for s in sentences for f in s["frames"] for a in f["arguments"]]


def assert_stored_answers(archive, name, tolerance):
    stored = read_lines(f"{name}.answers.jsonl")
    answers = Labeller.load(archive).label([line["input"] for line in stored])
    (labels, scores), (stored_labels, stored_scores) = map(split_off_scores, (answers, stored))
    assert labels == stored_labels
    assert scores == pytest.approx(stored_scores, abs=tolerance)
    assert len(scores) > 30


@pytest.mark.parametrize("name", ["fast", "paper", "two_stages"])
def test_an_archive(name):
    assert_stored_answers(f"{name}.tar.gz", name, tolerance=0.002)


def test_an_export():
    shutil.rmtree("encoder")
    assert_stored_answers("export", "two_stages", tolerance=0.002)


def test_a_checkpoint_in_mid_run():
    config = json.loads(Path("killed_run/config.json").read_text())
    run = train(config, "killed_run", recover=True)
    # Thirty more steps let another CPU's rounding grow.
    assert_stored_answers(run, "killed_run", tolerance=0.02)


def test_clars_record():
    record = Record.read("killed_run")
    assert {"ARG0": "A0", "ARG1": "A1"}.items() <= {
        pair["source"]: pair["target"] for pair in reversed(record.links[0]["pairs"])
    }.items()
    assert record.arrays["0.after.target"].shape == (len(record.links[0]["target_labels"]), 16)


def test_an_alignment_model():
    files = "en.train.conll09 de.train.conll09 --links en-de.links --output aligned.jsonl"
    assert main(["align", *files.split(), "--model", "alignment.model.jsonl"]) == 0
    assert read_lines("aligned.jsonl") == read_lines("alignment.answers.jsonl")
