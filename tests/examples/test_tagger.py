"""The documented block in a tagger: training_configs/examples/tagger.jsonnet."""

import json
import random
import re

import pytest
import torch
from allennlp.training import GradientDescentTrainer

import training_configs.examples.tagger_parts  # noqa: F401
from clar_allennlp.clar.record import Record
from clar_allennlp.files import CorpusError
from tests.stand_ins import CONFIGS
from tests.training import evaluate, metrics, train

WORDS = {  # each fine tag's coarse tag, and its words
    "ART": ("DET", ["der", "die", "ein"]),
    "PPOSAT": ("DET", ["mein", "dein"]),
    "NN": ("NOUN", ["Hund", "Katze", "Haus", "Baum"]),
    "VVFIN": ("VERB", ["sieht", "mag"]),
    "$,": ("PUNCT", [","]),
    "$.": ("PUNCT", ["."]),
}


def write_treebank(path, with_fine_tags=True):
    choose, lines = random.Random(0).choice, []
    for _ in range(80):
        tags = [choose(["ART", "PPOSAT"]), "NN", *choose([[], ["$,"]]), "VVFIN", "$."]
        lines.append("1-2\tx" + "\t_" * 8)
        for number, tag in enumerate(tags, 1):
            coarse, words = WORDS[tag]
            fine = tag if with_fine_tags else "_"
            lines.append(f"{number}\t{choose(words)}\t_\t{coarse}\t{fine}" + "\t_" * 5)
        lines.append("")
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def example(file, **arguments):
    arguments = {"file": str(file), "source_sentences": 48, "target_sentences": 16} | arguments
    written = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
    return evaluate(f"(import 'examples/tagger.jsonnet')({written}, epochs=5, learning_rate=0.01)")


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    return write_treebank(tmp_path_factory.mktemp("tagger") / "de.conllu")


def test_the_example_has_the_documented_block():
    page = (CONFIGS.parent / "docs" / "own-model.md").read_text(encoding="utf-8")
    block = re.search("```jsonnet\n(.*?)```", page, re.DOTALL)[1]
    (documented,) = evaluate(f"{{{block}}}")["trainer"]["callbacks"]
    (shipped,) = example("any.conllu")["trainer"]["callbacks"]
    heads = dict.fromkeys(["source", "targets"])
    assert documented | heads == shipped | heads


def test_labels_that_share_a_source_label_stay_apart(treebank, tmp_path):
    run = train(example(treebank), tmp_path)
    pairs = {pair["target"]: pair["source"] for pair in Record.read(run).links[0]["pairs"]}
    assert pairs == {fine: coarse for fine, (coarse, _) in WORDS.items()}
    assert metrics(run)["best_validation_xpos_accuracy"] == 1
    assert Record.read(run).first_epoch == 1  # a quarter of five epochs


def test_a_given_label_with_no_example_gets_a_row_from_the_vocabulary(treebank, tmp_path):
    config = example(treebank)
    config["vocabulary"]["tokens_to_add"] = {"xpos_tags": ["NE"]}
    config["trainer"]["callbacks"][0]["pairs"] = {"xpos": {"NE": "NOUN", "$.": "PUNCT"}}
    evidence = Record.read(train(config, tmp_path)).links[0]["evidence"]
    given = {label: seen["count"] for label, seen in evidence.items() if seen["given"]}
    assert given == {"NE": 0, "$.": 16}
    assert metrics(tmp_path)["best_validation_xpos_accuracy"] == 1


@pytest.mark.parametrize("step", [2, 13], ids=["in the warm-up", "after matching again"])
def test_a_killed_run_ends_as_an_unbroken_one(treebank, tmp_path, monkeypatch, step):
    config = example(treebank)
    config["trainer"]["callbacks"].append({"type": "exact_recovery"})
    config["trainer"]["validation_metric"] = "-loss"
    unbroken, batch_outputs = train(config, tmp_path / "a"), GradientDescentTrainer.batch_outputs

    def dying(trainer, batch, for_training):
        if trainer._total_batches_completed == step:
            raise InterruptedError
        return batch_outputs(trainer, batch, for_training)

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(GradientDescentTrainer, "batch_outputs", dying)
        train(config, tmp_path / "b")
    runs = unbroken, train(config, tmp_path / "b", recover=True)
    last = (torch.load(run / "model_state_e5_b0.th") for run in runs)
    torch.testing.assert_close(*last, rtol=0, atol=0)
    assert Record.read(runs[0]).links == Record.read(runs[1]).links


def test_a_file_that_will_not_do(treebank, tmp_path):
    with pytest.raises(CorpusError, match="sentence 49 has no XPOS"):
        train(example(write_treebank(tmp_path / "a.conllu", False)), tmp_path / "a")
    with pytest.raises(CorpusError, match="skips 300 sentences, of 80 in all"):
        train(example(treebank, source_sentences=300), tmp_path / "b")
