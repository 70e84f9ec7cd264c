"""The parts of method='clar': matching by behaviour, and the head start."""

import math
from dataclasses import replace

import pytest
import torch

from clar_allennlp.clar.record import Record
from clar_allennlp.corpus import read_corpus, write_corpus
from tests.clar.two_heads import SOURCE, trainer_for
from tests.stand_ins import sample_file
from tests.training import callback, experiment, train

BEHAVIOUR = {"type": "behaviour", "keep": "all", "targets_per_source": 9, "max_cost": 0.72}


def pairs_of(run):
    return {pair["target"]: pair["source"] for pair in Record.read(run).links[0]["pairs"]}


def weights(run):
    return torch.load(run / "best.th")


def test_behaviour_pairs_labels_that_coincide_whatever_their_rows(tmp_path):
    # By their rows, z would go with a and w with d. The label y is used at random.
    rows = [("a", "w"), ("a", "x"), ("d", "z"), ("O", "O")] * 30 + [(s, "y") for s in "aad"]
    rows += [("b", "O"), ("c", "O")] * 5
    trainer_for(tmp_path, {"matcher": BEHAVIOUR}, rows=rows, loss_weight=1.0).train()
    assert pairs_of(tmp_path) == {"w": "a", "x": "a", "z": "d"}
    # z and d coincide on 30 of the 93 items; d also has one of y's.
    correlation = (30 - 31 * 30 / 93) / math.sqrt((31 - 31**2 / 93) * (30 - 30**2 / 93))
    cost = Record.read(tmp_path).links[0]["pairs"][0]["cost"]
    assert cost == pytest.approx(1 - (correlation + 30 / math.sqrt(31 * 30)) / 2, abs=1e-3)


def test_target_rows_start_from_their_pairs(tmp_path):
    rows = [("a", "w"), ("a", "w"), ("a", "w"), ("a", "x"), ("d", "z"), ("d", "z")]
    clar = {"matcher": BEHAVIOUR, "start": "paired_rows"}
    trainer = trainer_for(tmp_path, clar, rows, 1.0, optimizer={"type": "sgd", "lr": 0.0})
    trainer.train()
    typical = [0.5, -2.0]  # the mean of a and d, the source labels in use
    expected = [SOURCE["O"], SOURCE["a"], SOURCE["a"], typical, SOURCE["d"]]
    assert trainer.model.target.weight.tolist() == expected
    biases = [0, math.log(3 / 4), math.log(1 / 4), -1, 0]
    assert trainer.model.target.bias.tolist() == pytest.approx(biases)


def test_label_names_play_no_part(tmp_path, tiny_bert):
    corpus = list(read_corpus(sample_file("de")))
    names = sorted({a.role for s in corpus for f in s.frames for a in f.arguments})
    english = ["ARGM-TMP", "ARG2", "ARG0", "ARG1", *(f"other-{i}" for i in range(9, 0, -1))]
    renamed = dict(zip(names, english, strict=False))
    for frame in (frame for sentence in corpus for frame in sentence.frames):
        frame.arguments = [replace(a, role=renamed[a.role]) for a in frame.arguments]
    write_corpus(corpus, tmp_path / "renamed.conll09")
    runs = []
    for file in (sample_file("de"), tmp_path / "renamed.conll09"):
        data = {"en": {"train": sample_file("en")}, "de": {"train": file}}
        config = experiment(tiny_bert, data=data, clar={"matcher": {"max_cost": 9.0}})
        runs.append(train(config, tmp_path / file.stem))
    assert len(pairs_of(runs[0])) > 5
    assert {renamed[target]: s for target, s in pairs_of(runs[0]).items()} == pairs_of(runs[1])
    torch.testing.assert_close(*map(weights, runs), rtol=0, atol=0)


def test_another_matcher_takes_none_of_the_methods_options():
    config = experiment(clar={"matcher": {"type": "weights"}})
    assert callback(config, "clar")["matcher"] == {"type": "weights"}
