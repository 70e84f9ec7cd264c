from clar_allennlp.files.fingerprints import data_files


def test_every_file_that_decides_a_run_is_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run").mkdir()
    for name in "pairs.csv", "run/model.tar.gz", "inner.tar.gz", "clar":
        (tmp_path / name).touch()
    config = {
        "train_data_path": {"fi": ["fi.conllu", {"path": "trees.conllu", "teaches": ["tree"]}]},
        "vocabulary": {"start_from": "run"},
        "model": {"files": {"fi": "fi.vec"}, "archive": "inner.tar.gz"},
        "trainer": {"callbacks": [{"type": "clar", "pairs": {"fi": "pairs.csv"}}]},
    }
    expected = ["fi.conllu", "trees.conllu", "run/model.tar.gz", "fi.vec", "pairs.csv"]
    assert data_files(config) == expected
