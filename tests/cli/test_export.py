"""`clar export` writes a folder that labels by itself."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import clar_allennlp as clar
from clar_allennlp.clar.record import Record
from clar_allennlp.cli.main import main
from tests.stand_ins import sample_file

STORED = Path(__file__).parents[1] / "stored"
SENTENCES = list(clar.read_corpus(sample_file("de", "dev")))
WITHOUT_LARGE_LIBRARIES = """
import sys
for name in "torch allennlp transformers spacy scipy onnx huggingface_hub matplotlib".split():
    sys.modules[name] = None
from clar_allennlp.cli.main import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture(scope="module")
def export(tiny_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")  # it exists, and is empty
    assert main(["export", str(tiny_run), "--output", str(folder)]) == 0
    return folder


def small_clar(*arguments):
    command = [sys.executable, "-c", WITHOUT_LARGE_LIBRARIES, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("fast", [False, True])
def test_an_export_gives_its_archives_answers(export, tiny_run, fast):
    ours, theirs = (clar.load(model, fast).label(SENTENCES, "de") for model in (export, tiny_run))
    assert ours == theirs
    assert any(record["frames"] for record in ours)


def test_an_export_holds_no_pickle_and_no_path_and_keeps_clars_pairs(export, tiny_run, tiny_bert):
    files = [file for file in export.rglob("*") if file.is_file()]
    assert {file.suffix for file in files} <= {".json", ".onnx", ".weights", ".npy", ".npz"}
    assert not any(tiny_bert.encode() in file.read_bytes() for file in files)
    assert Record.read(export).links == Record.read(tiny_run).links


def test_a_moved_export_labels_without_torch_the_encoder_or_a_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    assert main(["export", "fast.tar.gz", "--output", "new/export"]) == 0
    expected = clar.load("fast.tar.gz", fast=True).label(SENTENCES, "de")
    moved = shutil.move("new/export", tmp_path / "moved")
    shutil.rmtree("encoder")
    monkeypatch.setenv("CLAR_CACHE", str(tmp_path / "cache"))
    options = ["--language", "de", "--fast", "--output", "out.jsonl"]
    result = small_clar("label", moved, sample_file("de", "dev"), *options)
    assert (result.returncode, result.stderr) == (0, "")
    answers = map(json.loads, Path("out.jsonl").read_text(encoding="utf-8").splitlines())
    assert [record["frames"] for record in answers] == [record["frames"] for record in expected]
    assert not (tmp_path / "cache").exists()
    result = small_clar("label", "fast.tar.gz", sample_file("de", "dev"), *options)
    assert result.returncode == 1
    assert "only labels with a folder of `clar export`" in result.stderr


def test_nothing_is_overwritten(export, tiny_run, capsys):
    for output, cause in [(export, "an earlier export"), (tiny_run, "something else")]:
        assert main(["export", str(tiny_run), "--output", str(output)]) == 1
        assert cause in capsys.readouterr().err


def test_a_model_that_cannot_be_exported_leaves_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(STORED)
    assert main(["export", "paper.tar.gz", "--output", str(tmp_path / "out")]) == 1
    assert "can't be exported" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_an_export_is_no_archive_to_other_commands(export, tmp_path, capsys):
    assert main(["export", str(export), "--output", str(tmp_path / "out")]) == 1
    assert "an export can only label" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("clar_export.json", '{"format_version": 2}', "upgrade clar_allennlp"),
        ("clar_export.json", "{", "clar_export.json: this file of the export is missing or"),
        ("encoder/tokenizer.json", "", "tokenizer.json: this file of the export is missing or"),
        ("encoder/layers.weights", "", "layers.weights: this file of the export is missing"),
    ],
)
def test_a_damaged_export_is_named(export, tmp_path, capsys, name, content, message):
    copy = shutil.copytree(export, tmp_path / "copy")
    (copy / name).write_text(content)
    assert main(["label", str(copy), str(sample_file("de", "dev")), "--language", "de"]) == 1
    assert message in capsys.readouterr().err
