import pytest

import clar_allennlp as clar


@pytest.fixture(scope="package")
def labeller(tiny_run):
    return clar.load(tiny_run / "model.tar.gz")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
