"""A killed and recovered run must end exactly as an unbroken one."""

import json
import os

import pytest
import torch
from allennlp.training import Checkpointer, GradientDescentTrainer

from tests.clar.two_heads import trainer_for
from tests.stand_ins import sample_file
from tests.training import Code, experiment, metrics, train

STEPS = 6  # in an epoch


class Killed(BaseException):
    pass


def final_state(run):
    (trainer,) = run.glob("training_state_*.th")
    (model,) = run.glob("model_state_*.th")
    state = torch.load(trainer)
    clar = next(own for own in state["callbacks"] if "pairs" in own)
    return {
        "best": torch.load(run / "best.th"),
        "last": torch.load(model),
        "optimizer": state["optimizer"]["state"],
        "transforms": clar["transforms"],
        "transform optimizer": clar["optimizer"]["state"],
        "pairs": clar["pairs"],
    }


def assert_same_end(run, unbroken):
    torch.testing.assert_close(final_state(run), final_state(unbroken), rtol=0, atol=0)
    records = [json.loads((folder / "clar/pairs.json").read_text()) for folder in (run, unbroken)]
    assert records[0] == records[1]
    assert records[0]["links"][0]["pairs"]


@pytest.fixture(scope="module", params=["clar_paper", "clar"])
def unbroken(request, tmp_path_factory, tiny_bert):
    clar = {"warmup_epochs": 2, "matcher": {"max_cost": 9.0}}
    text = {"treebank": str(sample_file("de", "dev"))}
    data = Code(f"clar.sample {{ de+: {json.dumps(text)} }}")
    config = experiment(tiny_bert, method=request.param, data=data, epochs=4, clar=clar)
    if request.param == "clar_paper":
        config["trainer"]["moving_average"] = {"type": "exponential"}
    config["trainer"]["checkpointer"]["save_every_num_batches"] = 4
    return config, train(config, tmp_path_factory.mktemp("unbroken"))


# Before any checkpoint, in the warm-up, just before and after matching, and in mid-epoch after it.
@pytest.mark.parametrize("step", [1, STEPS + 1, 2 * STEPS - 1, 2 * STEPS, 3 * STEPS + 5])
def test_killed_at_a_step(tmp_path, monkeypatch, unbroken, step):
    config, reference = unbroken
    batch_outputs = GradientDescentTrainer.batch_outputs

    def dying(trainer, batch, for_training):
        if for_training and trainer._total_batches_completed == step:
            raise Killed
        return batch_outputs(trainer, batch, for_training)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(GradientDescentTrainer, "batch_outputs", dying)
        train(config, tmp_path)
    assert_same_end(train(config, tmp_path, recover=True), reference)


def test_killed_while_writing_a_checkpoint(tmp_path, monkeypatch, unbroken):
    config, reference = unbroken
    save = torch.save

    def dying(state, path):
        save(state, path)
        if "model_state_e3_b0" in str(path):
            os.truncate(path, 100)
            raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(torch, "save", dying)
        train(config, tmp_path)
    assert_same_end(train(config, tmp_path, recover=True), reference)


@pytest.mark.parametrize("epochs_done", [3, 4])
def test_killed_between_a_checkpoint_and_the_best_weights(
    tmp_path, monkeypatch, tiny_bert, epochs_done
):
    config = experiment(tiny_bert, method="clar_paper", epochs=6)
    # The third epoch is the best, and patience runs out with the fourth.
    config["trainer"] |= {"validation_metric": "+loss", "patience": 1}
    reference = train(config, tmp_path / "unbroken")
    assert (metrics(reference)["best_epoch"], metrics(reference)["epoch"]) == (2, 3)
    save = Checkpointer.maybe_save_checkpoint

    def dying(checkpointer, trainer, epochs, batches):
        saved = save(checkpointer, trainer, epochs, batches)
        if epochs == epochs_done:
            raise Killed
        return saved

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Checkpointer, "maybe_save_checkpoint", dying)
        train(config, tmp_path / "run")
    assert_same_end(train(config, tmp_path / "run", recover=True), reference)


def test_the_seed_decides_the_result(tmp_path, tiny_bert):
    runs = [
        train(experiment(tiny_bert, seed=s), tmp_path / str(i)) for i, s in enumerate([1, 1, 2])
    ]
    first, again, other = (
        torch.load(run / "best.th")["heads.de_heads.roles.weight"] for run in runs
    )
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


@pytest.mark.parametrize("listed", [False, True])
def test_another_projects_model_is_reseeded_only_if_it_lists_the_callback(tmp_path, listed):
    trainer = trainer_for(tmp_path, **({"callbacks": ["exact_recovery"]} if listed else {}))
    torch.manual_seed(7)
    trainer.train()
    assert (torch.initial_seed() != 7) == listed
