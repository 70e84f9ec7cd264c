"""An archive is exported at its first use, and the cache never serves a stale export."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import clar_allennlp
from clar_allennlp.cli.main import main
from clar_allennlp.files import UserError, identity
from clar_allennlp.inference.exports import store
from clar_allennlp.inference.exports.layout import NotExportable
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.loading import load_engine, load_word_vectors
from clar_allennlp.inference.onnx_engine import OnnxEngine
from clar_allennlp.inference.torch_engine import TorchEngine
from clar_allennlp.modules.transformer_embedder import TransformerWordEmbedder
from clar_allennlp.modules.word_encoder import WordEncoder
from tests.stand_ins import write_stand_in_bert

STORED = Path(__file__).parents[1] / "stored"
RECORD = {"words": ["She", "wrote", "a", "letter"], "predicates": [1], "language": "en"}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Works in a folder with the archive `fast.tar.gz` and its `encoder`."""
    shutil.copy(STORED / "fast.tar.gz", tmp_path)
    shutil.copytree(STORED / "encoder", tmp_path / "encoder")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLAR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(identity, "_CLOCK_STEP", 0)  # or the new files could not be trusted yet
    return tmp_path / "cache"


@pytest.fixture
def loads(monkeypatch):
    """Grows by one whenever torch loads an encoder."""
    calls, load = [], WordEncoder.__init__
    monkeypatch.setattr(WordEncoder, "__init__", lambda *a: calls.append(a[1:]) or load(*a))
    return calls


def entries(cache, kind):
    return sorted(cache.glob(f"*/{kind}-*"))


def answer(archive="fast.tar.gz"):
    return Labeller.load(archive, device="cpu").label([RECORD])


def test_a_later_start_imports_no_large_library(tiny_run, monkeypatch):
    monkeypatch.setattr(identity, "_CLOCK_STEP", 2)
    answer(tiny_run)
    Path("in.txt").write_text("She wrote the child a letter.")
    program = f"""
import os, sys
from clar_allennlp.cli.main import main
main(["label", {str(tiny_run)!r}, "in.txt", "--language", "en", "--device", "cpu"])
large = {{"torch", "allennlp", "transformers", "spacy", "scipy", "onnx", "matplotlib"}}
print(sorted(large & set(sys.modules)), os.environ["ORT_DISABLE_TELEMETRY"])
"""
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "write.01" in output
    assert output.splitlines()[-1] == "[] 1"


def test_first_uses_at_the_same_time_export_once(cache, loads):
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(answer, ["fast.tar.gz"] * 3)
    assert others == [first, first]
    assert len(loads) == len(entries(cache, "model")) == 1


def test_a_replaced_archive_is_exported_again(tiny_run):
    before = answer()
    shutil.copy(tiny_run / "model.tar.gz", "fast.tar.gz")
    assert before != answer() == answer(tiny_run)


def test_models_and_the_word_linker_share_an_encoder(cache, tiny_run, tiny_bert, loads):
    answer(tiny_run)
    for _ in range(2):
        load_word_vectors(tiny_bert, 2, "cpu")
    assert (len(entries(cache, "encoder")), len(loads)) == (1, 2)


def test_other_weights_in_the_encoders_place_are_refused(tmp_path, loads):
    before = answer()
    weights = Path("encoder/model.safetensors")
    content = weights.read_bytes()
    weights.write_bytes(content)  # touched, and so checked again
    assert (answer(), len(loads)) == (before, 2)
    middle = len(content) // 2
    weights.write_bytes(content[:middle] + bytes(400) + content[middle + 400 :])
    with pytest.raises(UserError, match="not those that this model was trained on"):
        answer()


def test_a_file_that_has_just_changed_is_not_trusted_to_stay(monkeypatch, loads):
    monkeypatch.setattr(identity, "_CLOCK_STEP", 3_600)
    assert answer() == answer()
    assert len(loads) == 2


@pytest.mark.parametrize("change", ["code", "library"])
def test_other_software_exports_again(cache, tmp_path, monkeypatch, change):
    answer()
    if change == "code":
        package = Path(clar_allennlp.__file__).parent
        copy = shutil.copytree(package, tmp_path / "copy", ignore=shutil.ignore_patterns("*.gz"))
        (copy / "modules" / "bilstm.py").write_text("# another layer")
        monkeypatch.setattr(store, "_PACKAGE", copy)
    else:
        monkeypatch.setattr(store.metadata, "version", lambda _: "99")
    monkeypatch.setattr(store, "_software", store._software.__wrapped__)
    answer()
    assert len(entries(cache, "model")) == 2
    assert len(entries(cache, "encoder")) == (1 if change == "code" else 2)


@pytest.mark.parametrize("name", ["1.frames.onnx", "encoder_link.json", "layers.weights", "*.npy"])
@pytest.mark.parametrize("keeps_size", [False, True])
def test_a_damaged_entry_is_made_again(cache, name, keeps_size):
    before = answer()
    (file,) = cache.rglob(name)
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 2].ljust(len(whole) * keeps_size, b"\0"))
    assert answer() == before
    assert file.read_bytes() == whole


def test_a_cache_that_cannot_be_written_leaves_the_model_on_torch(cache, caplog):
    cache.write_text("a file is in the way")
    assert isinstance(load_engine("fast.tar.gz", "cpu"), TorchEngine)
    assert "the cache can't be written" in caplog.text
    assert load_word_vectors("encoder", None, "cpu")([["She", "wrote"]])[0].shape[0] == 2


def test_an_encoder_that_failed_to_export_is_not_tried_again(monkeypatch, caplog):
    tries = []

    def fail(*_):
        tries.append(1)
        raise NotExportable("of its shape")

    monkeypatch.setattr("clar_allennlp.inference.exports.first_use.export_encoder", fail)
    assert answer() == answer()
    assert (len(tries), caplog.text.count("because of its shape")) == (1, 2)


def test_a_loaded_model_never_takes_layers_from_a_replaced_export(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert main(["export", "fast.tar.gz", "--output", "export"]) == 0
    many = [RECORD | {"words": RECORD["words"] * times} for times in range(1, 12)]
    expected, labeller = Labeller.load("export").label(many), Labeller.load("export")
    weights = Path("export/encoder/layers.weights")
    size = weights.stat().st_size
    weights.unlink()
    weights.write_bytes(bytes(size))
    assert labeller.label(many) == expected
    with pytest.raises(UserError, match="layers.weights: .* not what was exported"):
        Labeller.load("export")


def test_only_the_latest_entries_are_kept(cache, monkeypatch):
    monkeypatch.setitem(store._KEPT, "encoder", 1)
    answer()
    load_word_vectors("encoder", 1, "cpu")
    assert len(entries(cache, "encoder")) == 1
    assert isinstance(load_engine("fast.tar.gz", "cpu"), OnnxEngine)


def test_clearing_the_cache_leaves_a_loaded_model_working(cache, monkeypatch, capsys):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    labeller = Labeller.load("fast.tar.gz", device="cpu")
    assert main(["cache"]) == 0
    assert "ONNX exports for labelling: 1 MB" in capsys.readouterr().out
    assert main(["cache", "--clear"]) == 0
    assert not entries(cache, "*[!k]")
    assert len(labeller.label([["wrote"] * length for length in range(1, 20)], "en")) == 19


def test_an_encoders_weights_are_hashed_once_until_its_files_change(tmp_path, monkeypatch):
    hashed, digest = [], WordEncoder.weights_digest
    monkeypatch.setattr(WordEncoder, "weights_digest", lambda e: hashed.append(e) or digest(e))
    monkeypatch.setattr(identity, "_WORTH_REMEMBERING", 0)

    def stored_digest(**options):
        return TransformerWordEmbedder(str(tmp_path / "bert"), **options).digest.tolist()

    write_stand_in_bert(tmp_path / "bert")
    first = stored_digest()
    assert (stored_digest(), len(hashed)) == (first, 1)
    assert stored_digest(layers=1) != first
    write_stand_in_bert(tmp_path / "bert", seed=1)
    assert stored_digest() != first
