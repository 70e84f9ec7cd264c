"""The paper's configs and sweeps, with small files under the shared task's names."""

import json
import shutil

import pytest
from allennlp.common import Params

from clar_allennlp.clar.matchers import Matcher
from clar_allennlp.cli.main import main
from clar_allennlp.files import CorpusError
from clar_allennlp.sweep.plan import read_sweep
from tests.stand_ins import CONFIGS, sample_file, sample_words, write_stand_in_vectors
from tests.training import metrics, narrow, train

PAPER = CONFIGS / "paper"
NAMES = ("Catalan", "Czech", "English", "German", "Spanish", "Chinese")


@pytest.fixture(scope="module")
def conll(tmp_path_factory):
    root = tmp_path_factory.mktemp("conll")
    for name in NAMES:
        folder = root / f"CoNLL2009-ST-{name}"
        folder.mkdir()
        parts = [f"{name}-train", f"{name}-development", f"evaluation-{name}"]
        parts += [f"evaluation-{name}-ood"] if name in ("Czech", "English", "German") else []
        text = sample_file("en" if name == "English" else "de", "dev").read_text(encoding="utf-8")
        for part in parts:
            (folder / f"CoNLL2009-ST-{part}.txt").write_text(f"# {part}\n{text}", encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONLL2009", str(root))
        yield root


@pytest.fixture(scope="module")
def tables(conll, tmp_path_factory):
    """With one seed of the three, since Jsonnet is slow."""
    paper = shutil.copytree(CONFIGS, tmp_path_factory.mktemp("copy") / "configs") / "paper"
    library = paper / "paper.libsonnet"
    library.write_text(library.read_text().replace("seeds = [1, 2, 3]", "seeds = [1]"))
    paths = paper.glob("*.sweep.jsonnet")
    return {path.name.partition(".")[0]: read_sweep(str(path)) for path in paths}


def single(**variables):
    defaults = {"SOURCE": "en", "TARGET": "de", "METHOD": "clar_paper", "EMBEDDER": "muse"}
    variables = defaults | {"SEED": "1"} | variables
    return Params.from_file(PAPER / "single.jsonnet", ext_vars=variables).as_dict(quiet=True)


def test_the_tables_have_the_papers_cells_and_share_their_runs(tables):
    keys = {name: {run.key for run in sweep.runs} for name, sweep in tables.items()}
    cells = {"table1": 32, "table2": 6, "table3": 15, "table4": 20, "table5": 5, "table10": 2}
    assert {name: len(own) for name, own in keys.items()} == cells
    assert keys["table2"] | keys["table3"] <= keys["table1"]
    assert len(set.union(*keys.values())) == 45


def test_the_tables_score_the_right_files(tables):
    def tests(table):
        return {(e.language, e.name, e.metric) for r in tables[table].runs for e in r.evaluations}

    assert {test[0] for test in tests("table1") if "domain" in test[1]} == {"cs", "de", "en"}
    assert {(language, metric) for language, _, metric in tests("table2")} == {("en", "semantic")}
    assert [e.merge for e in tables["table10"].runs[0].evaluations] == [{}, "pairs"]


def test_only_runs_with_chinese_take_fasttext(tables):
    for run in tables["table3"].runs:
        files = run.config["model"]["embedder"]["token_embedders"]["pretrained"]["files"]
        assert {"align.vec" in url for url in files.values()} == {run.setting == "zh"}


@pytest.mark.parametrize(
    ("method", "keep", "caps"),
    [
        ("k_2", 2, (1, 1)),
        ("k_half", "half", (1, 1)),
        ("k_all", "all", (1, 1)),
        ("rare_labels", "half", (1, 1)),
        ("many_to_one", "half", (5, 1)),
        ("one_to_many", "half", (1, 5)),
    ],
)
def test_each_variant_builds_its_matcher(conll, method, keep, caps):
    callback = single(METHOD=method)["trainer"]["callbacks"][2]
    matcher = Matcher.from_params(Params(callback.get("matcher", {})))
    assert (matcher.keep, matcher._caps) == (keep, caps)


def test_a_single_run_trains_and_scores_the_test_set(conll, tmp_path):
    config = single(SEED="7")
    narrow(config["model"])
    config["trainer"]["num_epochs"] = 3
    for language in ("en", "de"):
        path = tmp_path / f"{language}.vec"
        write_stand_in_vectors(path, sample_words(language))
        config["model"]["embedder"]["token_embedders"]["pretrained"]["files"][language] = str(path)
    run = train(config, tmp_path / "run")
    assert config["random_seed"] == 7
    assert "test_de_semantic_f1" in metrics(run)
    assert json.loads((run / "clar" / "pairs.json").read_text())["links"][0]["pairs"]


def test_a_missing_file_is_reported_before_any_model_loads(conll, tmp_path, monkeypatch, capsys):
    missing = "CoNLL2009-ST-evaluation-Czech.txt"
    shutil.copytree(conll, tmp_path / "data", ignore=shutil.ignore_patterns(missing))
    monkeypatch.setenv("CONLL2009", str(tmp_path / "data"))
    for loader in ("AutoConfig", "AutoTokenizer", "AutoModel"):  # any use of one would fail
        monkeypatch.setattr(f"clar_allennlp.compat.encoders.{loader}", None)
    with pytest.raises(CorpusError, match=f"{missing}: there is no such file"):
        train(single(TARGET="cs", EMBEDDER="bert"), tmp_path / "run")

    monkeypatch.setattr("clar_allennlp.sweep.pool.execute", None)
    assert main(["sweep", str(PAPER / "table10.sweep.jsonnet"), "--runs", str(tmp_path)]) == 1
    assert missing in capsys.readouterr().err
