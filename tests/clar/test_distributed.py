"""AllenNLP's own distributed training, with two CPU processes."""

import json
import os
from collections import Counter

import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive

from clar_allennlp.corpus import read_corpus
from tests.stand_ins import sample_file
from tests.training import command, experiment, metrics

WITNESS = """
import torch
from allennlp.training import TrainerCallback

@TrainerCallback.register("witness")
class Witness(TrainerCallback):
    def on_end(self, trainer, **kwargs):
        (clar,) = (each for each in trainer._callbacks if hasattr(each, "pairings"))
        examples = [i["examples"].metadata for i in trainer.data_loader.iter_instances()]
        seen = {
            "sentences": [(e.language, e.sentence.line) for e in examples],
            "counts": dict(clar.pairings[0].target.counts),
            "state": {key: clar.state_dict()[key] for key in ("pairs", "transforms")},
            "model": trainer.model.state_dict(),
        }
        torch.save(seen, f"rank{torch.distributed.get_rank()}.th")
"""


FITTED = {"start": "fitted", "penalty": "groups", "match_every_epoch": True}


@pytest.mark.parametrize(
    ("method", "options"),
    [("clar_paper", {}), ("clar", {}), ("clar_paper", FITTED | {"source_only_warmup": True})],
)
def test_two_processes(tmp_path, tiny_bert, method, options):
    data = {name: {"train": sample_file(name), "max_sentences": 65} for name in ("en", "de")}
    data["de"]["dev"] = sample_file("de", "dev")
    data["en"]["dev"] = {"path": sample_file("en", "dev"), "max_sentences": 15}
    # 65 dev sentences, so that one process has a sentence more than fits its batches.
    clar = {"matcher": {"max_cost": 1e6}} | options
    config = experiment(tiny_bert, method=method, data=data, clar=clar, learning_rate=0.02)
    config["model"]["syntax"]["width"] = config["model"]["sentence_encoder"]["width"] = 64
    config["distributed"] = {"cuda_devices": [-1, -1]}
    config["trainer"]["callbacks"].append({"type": "witness"})
    (tmp_path / "witness.py").write_text(WITNESS)
    (tmp_path / "two.json").write_text(json.dumps(config))
    packages = ["--include-package", "clar_allennlp", "--include-package", "witness"]
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    done = command(
        "allennlp", "train", "two.json", *packages, cwd=tmp_path, env=environment, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr

    first, second = (torch.load(tmp_path / f"rank{rank}.th") for rank in range(2))
    assert not set(first["sentences"]) & set(second["sentences"])
    assert len(first["sentences"] + second["sentences"]) == 130
    frames = [f for s in list(read_corpus(sample_file("de")))[:65] for f in s.frames]
    roles = Counter(argument.role for frame in frames for argument in frame.arguments)
    for rank in (first, second):
        assert {role: count for role, count in rank["counts"].items() if role != "_"} == roles
    assert first["state"]["pairs"][0]
    for part in ("state", "model"):
        torch.testing.assert_close(first[part], second[part], rtol=0, atol=0)

    run = tmp_path / "runs" / "two"
    if method == "clar":
        (checkpoint,) = run.glob("training_state_*.th")
        states = torch.load(checkpoint)["optimizer"]["state"].values()
        assert any("root" in state for state in states), "Shampoo whitened no matrix"
    alone = evaluate_from_archive(run / "model.tar.gz", json.dumps(config["validation_data_path"]))
    for name in ("de_semantic_f1", "en_semantic_f1", "de_sense_accuracy"):
        assert metrics(run)[f"best_validation_{name}"] == alone[name]
