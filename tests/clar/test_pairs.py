"""Pairs that the user gives, pairs from several sources, and the evidence for each."""

import json
import math

import pytest
import torch
from allennlp.common.checks import ConfigurationError

from clar_allennlp.clar.record import Record
from clar_allennlp.files import UserError
from tests.clar.two_heads import EVEN, OTHER, SOURCE, head, trainer_for

STILL = {"optimizer": {"type": "sgd", "lr": 0.0}}
ALL = {"keep": "all"}


def pairs_of(run, index=0, key="pairs"):
    return [(pair["source"], pair["target"]) for pair in Record.read(run).links[index][key]]


def test_a_given_pair_stands_and_matching_fills_in_the_rest(tmp_path):
    # By their rows, z goes with a. With a taken, it gets the one label that is left.
    trainer_for(tmp_path, {"matcher": ALL, "pairs": {"target": {"y": "a"}}}).train()
    assert pairs_of(tmp_path) == [("a", "y"), ("c", "x"), ("d", "w"), ("b", "z")]
    evidence = Record.read(tmp_path).links[0]["evidence"]
    assert [label for label, seen in evidence.items() if seen["given"]] == ["y"]


def test_given_pairs_alone_from_a_file(tmp_path):
    (tmp_path / "pairs.tsv").write_text("y\ta\nO\tO\n")
    clar = {"matcher": {"keep": 0}, "pairs": {"target": str(tmp_path / "pairs.tsv")}}
    trainer_for(tmp_path, clar).train()
    assert pairs_of(tmp_path) == [("a", "y")]


@pytest.mark.parametrize("start", ["paired_rows", "fitted"])
@pytest.mark.parametrize("others", [EVEN[:1], []], ids=["some examples", "none at all"])
def test_a_given_label_needs_no_example(tmp_path, start, others):
    rows = [*others, ("O", "O"), ("d", None)] * 3
    clar = {"pairs": {"target": {"x": "d"}}, "start": start, "matcher": ALL}
    trainer = trainer_for(tmp_path, clar, rows, 1.0, **STILL)
    trainer.train()
    assert trainer.model.target(torch.tensor([0.0, -9.0])).argmax() == 2  # x, where d would be


@pytest.mark.parametrize(
    ("pairs", "error", "message"),
    [
        ({"target": {"v": "a"}}, UserError, "target has no label 'v'; its labels are w x y z"),
        ({"target": {"z": "A"}}, UserError, "the label 'A'; source has a b c d"),
        ({"target": {"z": "O"}}, UserError, "a null label is never paired"),
        ({"z": "a"}, ConfigurationError, "'z' in `pairs` is not the name of a target"),
    ],
)
def test_a_wrong_pair_stops_the_run_before_training(tmp_path, pairs, error, message):
    with pytest.raises(error, match=message):
        trainer_for(tmp_path, {"pairs": pairs, "warmup_epochs": 1}, num_epochs=2).train()
    assert not list(tmp_path.glob("metrics*"))


def test_a_wrong_pair_in_a_file_has_its_line(tmp_path):
    (tmp_path / "pairs.csv").write_text("z,a\n\ny,e\n")
    with pytest.raises(UserError, match="pairs.csv:3: no source has an example of the label 'e'"):
        trainer_for(tmp_path, {"pairs": {"target": str(tmp_path / "pairs.csv")}}).train()


def test_each_label_takes_the_closest_among_all_sources(tmp_path):
    trainer_for(tmp_path, {"source": [head("source"), head("other")], "matcher": ALL}).train()
    assert [link["source"] for link in Record.read(tmp_path).links] == ["source", "other"]
    assert pairs_of(tmp_path, 0) == EVEN[:2]
    assert set(pairs_of(tmp_path, 1)) == set(EVEN[2:])
    assert pairs_of(tmp_path, 0, "outdone") == EVEN[2:]
    runner_up = Record.read(tmp_path).links[1]["evidence"]["x"]["runner_up"]
    assert runner_up == {"head": "source", "label": "c", "cost": pytest.approx(0.3**2)}


def test_a_given_pair_may_name_its_source_and_rows_meet_at_the_null_label(tmp_path):
    clar = {
        "source": [head("source"), head("other")],
        "pairs": {"target": {"z": "other:a", "y": "b"}},
        "matcher": {"keep": 0},
        "start": "paired_rows",
    }
    trainer = trainer_for(tmp_path, clar, **STILL)
    trainer.train()
    assert (pairs_of(tmp_path, 0), pairs_of(tmp_path, 1)) == ([("b", "y")], [("a", "z")])
    shifted = [a - null for a, null in zip(OTHER["a"], OTHER["O"], strict=True)]
    assert trainer.model.target.weight[3:].tolist() == [SOURCE["b"], pytest.approx(shifted)]


def test_votes_count_and_a_pair_needs_enough_of_them(tmp_path):
    rows = [("a", "z")] * 8 + [("b", "z"), ("a", "y"), *((label, "w") for label in "bcd")]
    trainer_for(tmp_path, {"matcher": "votes"}, rows, 1.0).train()
    (link,) = Record.read(tmp_path).links
    costs = {(pair["source"], pair["target"]): pair["cost"] for pair in link["pairs"]}
    assert costs == pytest.approx({("a", "z"): 1 - 8 / 10, ("a", "y"): 1 - 1 / 2})
    assert link["evidence"]["z"] == {
        "given": False,
        "count": 9,
        "source_counts": {"a": 9},
        "answers": {"a": 8, "b": 1},
        "runner_up": {"head": "source", "label": "b", "cost": pytest.approx(1 - 1 / 10)},
    }
    assert link["evidence"]["w"]["answers"] == {"b": 1, "c": 1, "d": 1}


def test_the_groups_penalty_against_a_hand_calculation(tmp_path):
    # On a's features, (9, 0), the target's logits are O 0, w 0, x -29.7, y 0 and z 9.9. The group
    # of a is w and y. The label z is paired elsewhere, and x is unpaired and so plays no part.
    pairs = {"target": {"w": "a", "y": "a", "z": "b"}}
    clar = {"pairs": pairs, "matcher": {"keep": 0}, "penalty": "groups", "weight": 0.0}
    trainer_for(tmp_path, clar, [("a", "w"), ("c", "x"), ("b", "z")], 1.0, **STILL).train()
    of_a = math.log((3 + math.exp(9.9)) / 2)
    of_b = 9 * 2.2  # there y outdoes z by this much
    assert Record.read(tmp_path).penalties["0"] == pytest.approx((of_a + of_b) / 3, rel=1e-4)


def test_a_source_only_warm_up_teaches_the_target_head_nothing(tmp_path):
    clar = {"source_only_warmup": True, "warmup_epochs": 1, "weight": 0.0}
    trainer = trainer_for(tmp_path, clar, [("O", "z"), ("a", "w")], 1.0, num_epochs=2)
    first = {name: layer.weight.clone() for name, layer in trainer.model.named_children()}
    trainer.train()
    arrays = Record.read(tmp_path).arrays
    assert first["target"].tolist() == arrays["0.before.target"].tolist()
    assert first["source"].tolist() != arrays["0.before.source"].tolist()
    assert first["target"].tolist() != arrays["0.after.target"].tolist()


@pytest.mark.parametrize(("version", "upgrade"), [(3, True), (0, False)])
def test_only_a_newer_record_asks_for_an_upgrade(tmp_path, version, upgrade):
    (tmp_path / "clar").mkdir()
    (tmp_path / "clar" / "pairs.json").write_text(json.dumps({"format_version": version}))
    with pytest.raises(UserError, match=f"format version {version}") as error:
        Record.read(tmp_path)
    assert ("upgrade clar" in str(error.value)) == upgrade
