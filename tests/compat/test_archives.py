import json
import shutil
import tarfile
from pathlib import Path

import pytest
import torch
from allennlp.models.archival import archive_model, load_archive

import clar_allennlp.plugin  # noqa: F401
from clar_allennlp.cli.main import main
from clar_allennlp.inference.labeller import Labeller
from tests.stand_ins import sample_file
from tests.training import Code, experiment, train


@pytest.mark.parametrize("kind", ["parent", "absolute", "link"])
def test_an_archive_writes_nothing_outside_its_folder(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    names = {"parent": "../outside", "absolute": str(tmp_path / "outside"), "link": "link"}
    member = tarfile.TarInfo(names[kind])
    if kind == "link":
        member.type, member.linkname = tarfile.SYMTYPE, str(tmp_path)
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.addfile(member)
    with pytest.raises(tarfile.ExtractError, match="no plain file"):
        load_archive(tmp_path / "model.tar.gz")
    assert [path.name for path in tmp_path.iterdir()] == ["model.tar.gz"]


class Marker:
    """Unpickling it creates a file."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


@pytest.fixture
def refusal(tmp_path, tiny_run, capsys):
    """What `clar label` says of the run's archive with other weights."""

    def label(change, **options):
        run = shutil.copytree(tiny_run, tmp_path / "run")
        torch.save(change(torch.load(run / "best.th")), run / "best.th", **options)
        (tmp_path / "in.txt").write_text("Sie kam.")
        assert (
            main(["label", archive_model(run), str(tmp_path / "in.txt"), "--language", "de"]) == 1
        )
        return capsys.readouterr().err

    return label


@pytest.mark.parametrize("zipped", [True, False])
def test_weights_run_no_code(tmp_path, refusal, zipped):
    marker = Marker(tmp_path / "marker")
    message = refusal(lambda state: {**state, "x": marker}, _use_new_zipfile_serialization=zipped)
    assert "not a whole, plain model archive" in message
    assert not (tmp_path / "marker").exists()


def test_an_unknown_format_version(refusal):
    assert "format version 99" in refusal(lambda s: {**s, "format_version": torch.tensor(99)})


def test_missing_weights(refusal):
    message = refusal(lambda state: {k: v for k, v in state.items() if "roles" not in k})
    assert "heads.de_heads.roles.weight" in message


def test_a_full_disk_leaves_the_earlier_archive(tmp_path, tiny_run, monkeypatch):
    def full(*args, **kwargs):
        raise OSError("no space left")

    run = shutil.copytree(tiny_run, tmp_path / "run")
    before = {path: path.stat().st_size for path in run.iterdir()}
    monkeypatch.setattr(tarfile.TarFile, "addfile", full)
    with pytest.raises(OSError, match="no space left"):
        archive_model(run)
    assert {path: path.stat().st_size for path in run.iterdir()} == before


def flip_a_bit(run):
    content = bytearray((run / "model.tar.gz").read_bytes())
    content[len(content) // 2] ^= 1
    (run / "model.tar.gz").write_bytes(content)


def unpacked_with(name, change):
    def damage(run):
        (run / "model.tar.gz").unlink()
        change(run / name)

    return damage


def move_the_encoder(config):
    config.write_text(config.read_text().replace("stand_in_bert", "moved/away/bert"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (flip_a_bit, "not a whole, plain model archive"),
        (unpacked_with("best.th", Path.unlink), "there is no weights.th"),
        (unpacked_with("best.th", lambda path: path.write_text("")), "not a whole"),
        (unpacked_with("config.json", lambda path: path.write_text("{}")), "of another kind"),
        (unpacked_with("config.json", move_the_encoder), "can't load the encoder"),
    ],
)
def test_a_damaged_run_is_named(tmp_path, tiny_run, capsys, damage, message):
    run = shutil.copytree(tiny_run, tmp_path / "run")
    damage(run)
    assert main(["label", str(run), str(sample_file("de", "dev")), "--language", "de"]) == 1
    error = capsys.readouterr().err
    assert f"clar label: error: {run}" in error
    assert message in error


def test_a_fine_tuned_archive_needs_no_original_encoder(tmp_path, tiny_bert):
    encoder = shutil.copytree(tiny_bert, tmp_path / "encoder")
    embedder = Code(f"clar.bert({json.dumps(str(encoder))}, fine_tune=true)")
    run = train(experiment(embedder=embedder, method="polyglot", epochs=1), tmp_path / "run")
    request = [{"words": ["Sie", "gab", "ihm", "das", "Buch"], "predicates": [1]}]
    shutil.rmtree(encoder)
    answers = Labeller.load(run / "model.tar.gz").label(request, "de")
    assert main(["bundle", str(run), "--output", str(tmp_path / "bundle.tar.gz")]) == 0
    assert Labeller.load(tmp_path / "bundle.tar.gz").label(request, "de") == answers
    loaded = load_archive(run / "model.tar.gz").model.state_dict()
    torch.testing.assert_close(loaded, torch.load(run / "best.th"), rtol=0, atol=0)
