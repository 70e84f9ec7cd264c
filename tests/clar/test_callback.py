import numpy
import pytest
import torch
from allennlp.common.checks import ConfigurationError

from clar_allennlp.clar.record import Record
from tests.clar.two_heads import EVEN, SOURCE, TARGET, trainer_for
from tests.training import experiment, metrics, train

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def pairs_of(run):
    return [(pair["source"], pair["target"]) for pair in Record.read(run).links[0]["pairs"]]


@pytest.mark.parametrize(("keep", "count"), [("all", 4), ("half", 2), (3, 3), (9, 4), (0, 0)])
def test_keeps_the_closest_pairs_and_never_the_null_label(tmp_path, keep, count):
    trainer_for(tmp_path, {"matcher": {"keep": keep}}, rows=[*EVEN, ("O", "O")]).train()
    assert pairs_of(tmp_path) == EVEN[:count]


def test_a_label_needs_more_than_one_percent_of_the_non_null_occurrences(tmp_path):
    rows = [EVEN[0]] * 97 + [EVEN[1]] * 2 + [EVEN[2]] + [("O", "O")] * 400
    trainer_for(tmp_path, {"matcher": {"keep": "all"}}, rows=rows).train()
    assert pairs_of(tmp_path) == EVEN[:2]


def test_no_frequent_label_is_an_error_before_training(tmp_path):
    trainer = trainer_for(tmp_path, {"warmup_epochs": 1}, rows=[("a", "O")], num_epochs=2)
    with pytest.raises(ConfigurationError, match="no label of target "):
        trainer.train()
    assert not list(tmp_path.glob("metrics*"))


def test_a_warm_up_as_long_as_training_is_an_error(tmp_path):
    with pytest.raises(ConfigurationError, match="never start"):
        trainer_for(tmp_path, {"warmup_epochs": 1}).train()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"batch_size": 1, "num_gradient_accumulation_steps": 4},
        {"batch_size": 2, "num_gradient_accumulation_steps": 5},
        pytest.param({"cuda_device": 0, "use_amp": True}, marks=needs_gpu),
    ],
)
def test_one_step_against_a_hand_calculation(tmp_path, options):
    # The kept pairs have u - v = (-0.1, 0) and (0, -0.2), and Ψ starts as the identity.
    trainer = trainer_for(tmp_path, {"weight": 0.5, "learning_rate": 0.01}, **options)
    assert trainer.train()["training_loss"] == pytest.approx(0.5 * (0.01 + 0.04), abs=1e-6)
    source, target = trainer.model.source.weight.tolist(), trainer.model.target.weight.tolist()
    assert source == pytest.approx(
        numpy.array([*(SOURCE | {"a": [1.1, 0], "b": [0, 2.2]}).values()])
    )
    assert target == pytest.approx(numpy.array([*(TARGET | {"z": [1, 0], "y": [0, 2]}).values()]))
    record = Record.read(tmp_path)
    assert record.penalties == pytest.approx({"0": 0.05}, abs=1e-6)
    # Adam's first step is its learning rate, against the sign of each gradient.
    assert record.arrays["0.transform.psi"] == pytest.approx(0.99 * numpy.eye(2))
    assert record.arrays["0.transform.b"] == pytest.approx([-0.01, -0.01])


def test_one_norm_clips_the_model_and_the_transform(tmp_path):
    heads, psi, b = [0.1, 0.2, 0.1, 0.2], [0.1 * 1.1, 0.2 * 2.2], [0.1, 0.2]
    share = 0.1 / numpy.linalg.norm(heads + psi + b)
    trainer = trainer_for(tmp_path, {"weight": 0.5}, grad_norm=0.1)
    trainer.train()
    assert trainer.model.source.weight[1, 0].item() == pytest.approx(1 + 0.1 * share)
    transform = trainer._callbacks[0].pairings[0].transform
    assert transform.b.grad.tolist() == pytest.approx(numpy.array(b) * share, rel=1e-4)
    assert set(trainer.model.state_dict()) == {
        f"{head}.{part}" for head in ("source", "target", "other") for part in ("weight", "bias")
    }


def test_early_stopping_never_returns_a_model_from_the_warm_up(tmp_path, tiny_bert):
    config = experiment(tiny_bert, method="clar_paper", epochs=6, clar={"warmup_epochs": 3})
    # The loss falls, so by this metric each epoch is worse than the last.
    config["trainer"] |= {"validation_metric": "+loss", "patience": 1}
    result = metrics(train(config, tmp_path))
    assert (result["best_epoch"], result["epoch"]) == (3, 4)
    record = Record.read(tmp_path)
    best = torch.load(tmp_path / "best.th")["heads.de_heads.roles.weight"]
    assert numpy.array_equal(record.arrays["0.after.target"], best.numpy())


def test_with_no_pairs_it_is_polyglot_training(tmp_path, tiny_bert):
    # With `fast`, `polyglot` has the two stages of `clar`.
    for name, options in ("clar_paper", {"clar": {"matcher": {"keep": 0}}}), ("polyglot", {}):
        train(experiment(tiny_bert, method=name, architecture="paper", **options), tmp_path / name)
    weights = [torch.load(tmp_path / name / "best.th") for name in ("clar_paper", "polyglot")]
    torch.testing.assert_close(*weights, rtol=0, atol=0)
