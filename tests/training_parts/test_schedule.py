"""What each epoch of an experiment trains on, and at which rate."""

import json
from collections import Counter

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.training import TrainerCallback

from clar_allennlp.clar.record import Record
from clar_allennlp.inference.labeller import Labeller
from tests.stand_ins import sample_file
from tests.training import Code, callback, experiment, train

STEPS = []
FAST = "(import 'parts/architectures.libsonnet').fast"


@TrainerCallback.register("step_diary", exist_ok=True)
class StepDiary(TrainerCallback):
    def on_batch(self, trainer, inputs, outputs, metrics, epoch, number, is_training, **kwargs):
        if is_training:
            example = inputs[0]["examples"][0]
            stream = example.language if "roles" in example.teaches else "trees"
            STEPS.append((epoch, stream, trainer.optimizer.param_groups[0]["lr"]))


def few(language, sentences, **more):
    return {"train": sample_file(language), "max_sentences": sentences, **more}


@pytest.mark.parametrize("method", ["polyglot", "clar"])
def test_the_source_trains_first_and_each_stage_has_its_own_decay(tmp_path, tiny_bert, method):
    data = {"en": few("en", 48), "de": few("de", 16, treebank=sample_file("de", "dev"))}
    config = experiment(tiny_bert, data=data, method=method, batches_per_epoch=None, epochs=2)
    config["data_loader"]["min_batches_per_epoch"] = 1
    callback(config, "schedule").update(batch_factor=6 / 16**0.8, max_treebank_batches=2)
    config["trainer"]["callbacks"].insert(0, {"type": "step_diary"})
    STEPS.clear()
    train(config, tmp_path)
    expected = {(0, "en"): 6, (1, "de"): 6, (1, "trees"): 2}
    assert Counter(step[:2] for step in STEPS) == expected
    left = [(6 - step) / 6 for step in range(6)] + [(8 - step) / 8 for step in range(8)]
    rate = config["trainer"]["optimizer"]["lr"]
    assert [step[2] for step in STEPS] == pytest.approx([rate * share**0.5 for share in left])


@pytest.mark.parametrize(("mix", "source_changes"), [(None, False), ({"en": 1, "de": 1}, True)])
def test_the_second_stage_leaves_the_source_alone_unless_mixed(
    tmp_path, tiny_bert, mix, source_changes
):
    data = {"en": few("en", 32), "de": few("de", 16)}
    weights = []
    for epochs in 2, 3:
        options = {"epochs": epochs, "mix": mix, "clar": {"warmup_epochs": 1, "weight": 0.1}}
        config = experiment(tiny_bert, data=data, **options)
        weights.append(torch.load(train(config, tmp_path / str(epochs)) / "best.th"))
    same = {name for name, value in weights[0].items() if torch.equal(value, weights[1][name])}
    assert "heads.de_heads.roles.weight" not in same
    for name in "heads.en_heads.roles.weight", "syntax.ends.weight":
        assert (name not in same) == source_changes


def test_the_baseline_differs_from_clar_only_by_the_callback():
    ours, baseline = (experiment(small=False, method=method) for method in ("clar", "polyglot"))
    ours["trainer"]["callbacks"].remove(callback(ours, "clar"))
    assert ours == baseline


def test_without_pairs_clar_is_the_baseline_whose_head_knows_arguments(tmp_path, tiny_bert):
    weights = []
    for method in "clar", "polyglot":
        config = experiment(tiny_bert, method=method, clar={"matcher": {"keep": 0}}, epochs=2)
        config["trainer"]["optimizer"]["lr"] = 0
        weights.append(torch.load(train(config, tmp_path / method) / "best.th"))
    source, ours, baseline = (
        own[f"heads.{language}_heads.roles.weight"]
        for own, language in [(weights[1], "en"), (weights[0], "de"), (weights[1], "de")]
    )
    torch.testing.assert_close(ours, baseline)
    null = Labeller.load(tmp_path / "clar").label_set
    source_null, own_null = (null(language).roles.index("_") for language in ("en", "de"))
    torch.testing.assert_close(baseline[own_null], 0.3 * source[source_null])


@pytest.mark.parametrize(
    "options",
    [
        {"epochs": 1},
        {"clar": {"warmup_epochs": 0}},
        {"architecture": Code(f"{FAST} {{features: {{word: {{attribute: 'text', dim: 4}}}}}}")},
    ],
)
def test_the_languages_share_their_layers_where_one_would_go_untrained(options):
    assert "vocabulary" not in experiment(**options)


def test_the_warmup_may_be_a_share():
    config = experiment(epochs=8, clar={"warmup_epochs": 0.5})
    assert [callback(config, name)["warmup_epochs"] for name in ("schedule", "clar")] == [4, 4]


def test_a_rate_scheduler_that_would_end_early_is_refused(tmp_path, tiny_bert):
    config = experiment(tiny_bert, batches_per_epoch=None)
    config["trainer"]["learning_rate_scheduler"] = {"type": "polynomial_decay"}
    with pytest.raises(ConfigurationError, match="needs epochs of one length"):
        train(config, tmp_path)


def test_any_weight_average_forgets_the_targets_random_start(tmp_path, tiny_bert):
    config = experiment(tiny_bert, learning_rate=1e-7)
    config["trainer"]["moving_average"] = {"type": "exponential"}
    weights = torch.load(train(config, tmp_path) / "best.th")
    own, shared = (weights[f"{place}syntax.ends.weight"] for place in ("own_trunks.de_trunk.", ""))
    torch.testing.assert_close(own, shared, atol=1e-5, rtol=0)


@pytest.fixture(scope="module")
def two_stages(tmp_path_factory, tiny_bert):
    data = {"en": few("en", 3), "de": few("de", 16)}
    return train(experiment(tiny_bert, data=data), tmp_path_factory.mktemp("two_stages"))


@pytest.mark.parametrize(
    ("data", "source", "target", "message"),
    [
        ({"xx": few("de", 8)}, "de", "xx", "de has layers of its own in the archive"),
        ({"xx": few("de", 8)}, "es", "xx", "es has no data, and is in no archive"),
        ({"es": few("en", 8), "xx": few("de", 8)}, "es", "xx", "es would be untrained"),
        ({"en": few("en", 3), "de": few("de", 8)}, "en", "de", "de has layers of its own, and"),
        ({"en": few("en", 99), "xx": few("de", 8)}, "en", "xx", "en lacks your data's roles"),
    ],
)
def test_what_an_archive_could_not_learn_is_refused(
    tmp_path, tiny_bert, two_stages, data, source, target, message
):
    options = {"data": data, "source": source, "target": target, "start_from": two_stages}
    with pytest.raises(ConfigurationError, match=message):
        train(experiment(tiny_bert, **options), tmp_path)


def test_a_run_from_an_archive_keeps_its_pairs(tmp_path, tiny_bert, two_stages):
    config = experiment(tiny_bert, data={"xx": few("de", 8)}, target="xx", start_from=two_stages)
    assert [link["target"] for link in Record.read(train(config, tmp_path)).links] == ["xx", "de"]


def test_the_papers_methods_have_one_stage():
    for options in {"method": "clar_paper"}, {"method": "polyglot", "architecture": "paper"}:
        assert "targets" not in callback(experiment(**options), "schedule")


def test_a_warmup_that_leaves_the_target_no_epoch_is_refused(tmp_path, tiny_bert):
    config = experiment(tiny_bert, method="polyglot")
    config["trainer"]["num_epochs"] = 2
    with pytest.raises(ConfigurationError, match="targets would never be trained"):
        train(config, tmp_path)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("clar.sample { fi: clar.sample.de }", "'fi', which is neither a source nor a target"),
        ("clar.sample { de+: { unlabelled: 'a.txt' } }", "unlabelled is gone.*treebank"),
    ],
)
def test_data_that_would_be_ignored_is_refused(data, message):
    with pytest.raises(RuntimeError, match=message):
        experiment(data=Code(data))


def test_several_sources_and_a_given_pair_without_an_example(tmp_path, tiny_bert):
    data = {"en": few("en", 32), "xx": few("en", 32), "de": few("de", 16)}
    options = {"source": ["en", "xx"], "clar": {"pairs": {"RARE": "xx:ARG1"}}}
    run = train(experiment(tiny_bert, data=data, **options), tmp_path)
    links = {link["source"]: link["pairs"] for link in Record.read(run).links}
    assert ("RARE", "ARG1") in [(pair["target"], pair["source"]) for pair in links["xx"]]
    assert "RARE" in Labeller.load(run).label_set("de").roles


def test_a_run_goes_on_from_an_archive(tmp_path, tiny_bert):
    first = experiment(tiny_bert, data={"en": few("en", 32)}, target="en", method="monolingual")
    source = train(first, tmp_path / "source")
    data = {"en": few("en", 32), "de": few("de", 16)}
    config = experiment(tiny_bert, data=data, start_from=source, epochs=1, learning_rate=1e-7)
    before, after = (torch.load(run / "best.th") for run in (source, train(config, tmp_path / "a")))
    for name in "heads.en_heads.roles.weight", "syntax.ends.weight":
        torch.testing.assert_close(after[name], before[name], atol=1e-5, rtol=0)

    other = json.loads(json.dumps(config).replace('"width": 32', '"width": 16'))
    with pytest.raises(ConfigurationError, match="can't start from .* differ in sentence_enc"):
        train(other, tmp_path / "b")
