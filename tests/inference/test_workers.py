"""A `Labeller` can be sent to other processes."""

import pickle
import re
import shutil
from pathlib import Path

import pytest

import clar_allennlp as clar
from clar_allennlp.files import UserError
from clar_allennlp.inference import portable_engine
from tests.stand_ins import sample_file

WORDS = [sentence.words for sentence in clar.read_corpus(sample_file("en", "dev"))]


def test_copies_keep_their_options_and_share_one_model(tiny_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(tiny_run / "model.tar.gz", tmp_path)
    labeller = clar.load("model.tar.gz", labels="de")
    sent = pickle.dumps(labeller)
    assert len(sent) < 1_000
    monkeypatch.chdir(tiny_run.parent)
    loads, load = [], portable_engine.load_engine
    monkeypatch.setattr(portable_engine, "load_engine", lambda *a: loads.append(a) or load(*a))
    copies = [pickle.loads(sent) for _ in range(3)]
    assert not loads  # a scheduler that only passes it on loads nothing
    assert [copy.label(WORDS, "en") for copy in copies] == [labeller.label(WORDS, "en")] * 3
    assert len(loads) == 1


def test_a_worker_refuses_another_model_under_the_same_name(tiny_run, tmp_path):
    archive = Path(shutil.copy(tiny_run / "model.tar.gz", tmp_path))
    sent = pickle.dumps(clar.load(archive))
    archive.write_bytes(b"trained again")
    with pytest.raises(UserError, match="not the model that the labeller was loaded from"):
        pickle.loads(sent).label(WORDS, "en")


def test_the_manuals_recipe_on_two_dask_workers(tiny_run, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    page = (Path(__file__).parents[2] / "docs" / "deployment.md").read_text(encoding="utf-8")
    (recipe,) = re.findall(r"```python\n(from dask.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    Path("model").symlink_to(tiny_run)
    Path("corpus").mkdir()
    for number in range(6):
        Path(f"corpus/{number}.txt").write_text(" ".join(WORDS[number]) + "\n", encoding="utf-8")
    options = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        exec(recipe.replace('"tcp://scheduler:8786"', repr(cluster.scheduler_address)), {})
    labelled = [next(clar.read_corpus(f"labelled/{number}.jsonl")) for number in range(6)]
    expected = clar.load(tiny_run).label([" ".join(words) for words in WORDS[:6]], "en")
    senses = [[frame.sense for frame in sentence.frames] for sentence in labelled]
    assert senses == [[frame["sense"] for frame in record["frames"]] for record in expected]
    assert any(senses)
