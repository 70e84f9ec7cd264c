"""What `--recover` refuses, and what is refused of a run that hasn't finished."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import torch
from allennlp import commands
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import load_archive
from allennlp.training import GradientDescentTrainer

from clar_allennlp.cli.main import main
from clar_allennlp.files import UserError
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.models.srl_vectors import SrlEmbedder
from tests.stand_ins import sample_file, sample_words, write_stand_in_vectors
from tests.training import Code, experiment, train

STORED = Path(__file__).parents[1] / "stored"


def snapshot(folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


def add_sentences(path):
    with Path(path).open("a", encoding="utf-8") as file:
        file.write("\n" + sample_file("de", "dev").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def two_runs(tmp_path_factory):
    """A folder with the data of a config, a finished run of it, and an interrupted one."""
    folder = tmp_path_factory.mktemp("runs")
    shutil.copy(sample_file("de"), folder / "train.conll09")
    shutil.copy(sample_file("de", "dev"), folder / "dev.conll09")
    for language in "en", "de":
        write_stand_in_vectors(folder / f"{language}.vec", sample_words(language))
    (folder / "pairs.csv").write_text("A0,ARG0\n")
    data = {"en": {"train": sample_file("en")}}
    data["de"] = {"train": "train.conll09", "dev": "dev.conll09"}
    vectors = Code("clar.muse({en: 'en.vec', de: 'de.vec'})")
    config = experiment(data=data, embedder=vectors, method="polyglot", epochs=2)
    config["dataset_reader"]["notice"] = "pairs.csv"  # as any part that names a file of its own
    run_epoch = GradientDescentTrainer._train_epoch

    def interrupted(trainer, epoch):
        if epoch == 1:
            raise KeyboardInterrupt
        return run_epoch(trainer, epoch)

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        train(config, "finished")
        patch.setattr(GradientDescentTrainer, "_train_epoch", interrupted)
        with pytest.raises(KeyboardInterrupt):
            train(config, "stopped")
    return folder, config


@pytest.fixture
def config(two_runs, tmp_path, monkeypatch):
    """The test works in a copy of the two runs' folder."""
    monkeypatch.chdir(shutil.copytree(two_runs[0], tmp_path / "copy"))
    return json.loads(json.dumps(two_runs[1]))


@pytest.fixture
def released_config(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    return json.loads(Path("killed_run/config.json").read_text())


@pytest.mark.parametrize("run", ["stopped", "finished"])
@pytest.mark.parametrize("name", ["train.conll09", "dev.conll09", "en.vec", "pairs.csv"])
def test_changed_data_is_named_and_nothing_is_written(config, run, name):
    before = snapshot(run)
    add_sentences(name)
    with pytest.raises(ConfigurationError, match=f": {name} has changed\\. "):
        train(config, run, recover=True)
    Path(name).unlink()
    with pytest.raises(ConfigurationError, match=f": {name} is missing\\. "):
        train(config, run, recover=True)
    assert snapshot(run) == before


def test_a_released_checkpoint_is_checked_by_its_vocabulary(released_config):
    before = snapshot("killed_run")
    add_sentences("de.train.conll09")
    with pytest.raises(ConfigurationError, match="vocabulary of .*de.train.conll09.* differs"):
        train(released_config, "killed_run", recover=True)
    assert snapshot("killed_run") == before


def test_a_released_run_with_self_training_goes_on_without_it(released_config, caplog):
    reference = train(released_config, shutil.copytree("killed_run", "plain"), recover=True)
    config = released_config
    config["train_data_path"]["de"].append({"path": "de.dev.conll09", "unlabelled": True})
    config["data_loader"]["first_epochs"]["de:unlabelled"] = 3
    config["data_loader"]["factors"]["de:unlabelled"] = 2.5
    config["trainer"]["callbacks"].insert(0, {"type": "self_training", "first_epoch": 3})
    Path("killed_run/config.json").write_text(json.dumps(config))
    state = torch.load("killed_run/training_state_e3_b0.th")
    state["callbacks"].insert(0, {"syntax.weight": torch.zeros(1)})  # the teacher's weights
    torch.save(state, "killed_run/training_state_e3_b0.th")
    run = train(config, "killed_run", recover=True)
    assert "goes on without de.dev.conll09" in caplog.text
    torch.testing.assert_close(*(torch.load(r / "best.th") for r in (run, reference)))
    assert Labeller.load(run).label(["Sie kam."], "de")


def test_a_run_with_vectors_and_no_digests_recovers(config):
    Path("stopped/clar/data.json").unlink()
    train(config, "stopped", recover=True)
    words = ["Sie gab ihm das Buch."]
    assert Labeller.load("stopped").label(words, "de") == Labeller.load("finished").label(
        words, "de"
    )


def test_recovering_a_finished_run_changes_nothing(config):
    before = snapshot("finished")
    train(config, "finished", recover=True)
    assert snapshot("finished") == before


def test_a_run_that_was_killed_while_archiving_only_gets_its_archive(config):
    Path("finished/model.tar.gz").unlink()
    before = snapshot("finished")
    after = snapshot(train(config, "finished", recover=True))
    assert after.pop(Path("finished/model.tar.gz"))
    assert after == before


def test_another_config_is_told_the_command_that_works(config, monkeypatch):
    config["trainer"]["grad_norm"] = 7
    with pytest.raises(ConfigurationError, match="in trainer.grad_norm") as error:
        train(config, "stopped", recover=True)
    monkeypatch.setattr(sys, "argv", shlex.split(str(error.value).splitlines()[-1]))
    monkeypatch.setattr("allennlp.common.logging.prepare_global_logging", lambda *a, **k: None)
    commands.main()
    assert Labeller.load("stopped").label(["Sie kam."], "de")


@pytest.mark.parametrize("has_archive", [True, False], ids=["interrupted", "killed"])
def test_an_unfinished_run_labels_nothing(config, capsys, has_archive):
    assert Path("stopped/model.tar.gz").exists()
    if not has_archive:
        Path("stopped/model.tar.gz").unlink()
    for load in Labeller.load, SrlEmbedder, load_archive:
        with pytest.raises(UserError, match="stopped: this run hasn't finished.*--recover"):
            load("stopped")
    assert load_archive("stopped", weights_file="stopped/best.th").model.languages == ["de", "en"]
    Path("text.txt").write_text("Sie kam.\n")
    for command in [
        "label stopped dev.conll09 --language de",
        "align text.txt text.txt --archive stopped --languages en de --output out.jsonl",
        "bundle stopped --output out.tar.gz",
    ]:
        assert main(command.split()) == 1
        assert "hasn't finished" in capsys.readouterr().err
    assert main(["report", "stopped", "--output", "report.html"]) == 0


def test_a_group_of_no_parameters_is_an_error_for_any_optimizer(config):
    config["trainer"]["optimizer"] = {"type": "adam", "parameter_groups": [[["typo"], {"lr": 1}]]}
    with pytest.raises(ConfigurationError, match="Entry 1 of `parameter_groups` matches no"):
        train(config, "new")


def test_a_gpu_that_is_counted_but_does_not_work_is_not_trained_on(config, monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 1)
    monkeypatch.setattr("clar_allennlp.compat.devices._gpu_fault", lambda _: "an old driver")
    assert (train(config, "stopped", recover=True) / "metrics.json").exists()
    config["trainer"]["cuda_device"] = 0
    with pytest.raises(UserError, match="cuda:0 can't be used: an old driver"):
        train(config, "new")
