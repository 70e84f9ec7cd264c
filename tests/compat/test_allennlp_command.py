"""The installed `allennlp` command, in a folder with no plugins file."""

import json
import os
import sys

import pytest
from allennlp.commands import main
from allennlp.common.checks import ConfigurationError

from tests.training import command, experiment

# Refuses every connection and name look-up, and reports it and what is registered.
WATCHER = """
import atexit, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("CONNECTION", arguments)
        raise OSError("no network in this test")

sys.addaudithook(refuse)
atexit.register(lambda: print("MODELS", *sys.modules["allennlp.models"].Model.list_available()))
"""


def test_train_as_typed(tmp_path, tiny_bert):
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    (tmp_path / "mine.jsonnet").write_text(json.dumps(experiment(tiny_bert)))
    done = command(
        *("allennlp", "train", "mine.jsonnet", "--include-package", "clar_allennlp"),
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
    )
    log = done.stdout + done.stderr
    assert done.returncode == 0, log
    assert (tmp_path / "runs" / "mine" / "model.tar.gz").is_file()
    assert {"srl_bert", "bidaf", "polyglot_srl"} <= set(log.partition("MODELS")[2].split())
    assert "CLAR matched" in log
    assert "bundled sample" in log
    for noise in ("CONNECTION", "could not be loaded", "Warning:"):
        assert noise not in log


def test_an_existing_run_is_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.jsonnet").write_text("{}")
    (tmp_path / "runs" / "mine").mkdir(parents=True)
    (tmp_path / "runs" / "mine" / "result").write_text("precious")
    arguments = ["allennlp", "train", "mine.jsonnet", "--include-package", "clar_allennlp"]
    monkeypatch.setattr(sys, "argv", arguments)
    with pytest.raises(ConfigurationError, match="already exists"):
        main()
    assert (tmp_path / "runs" / "mine" / "result").read_text() == "precious"


def test_other_projects_still_need_a_run_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["allennlp", "train", "theirs.jsonnet"])
    with pytest.raises(SystemExit):
        main()
    assert "required: -s/--serialization-dir" in capsys.readouterr().err
