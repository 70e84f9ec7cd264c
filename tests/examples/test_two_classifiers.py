"""CLAR in a model that is not ours: training_configs/examples/two_classifiers.jsonnet."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from allennlp.common.checks import ConfigurationError

from clar_allennlp.clar.matchers import Matcher
from clar_allennlp.clar.record import Record
from clar_allennlp.clar.transforms import Transform
from clar_allennlp.cli.main import main
from tests.stand_ins import CONFIGS
from tests.training import command, evaluate, train

FILES = {task: CONFIGS / "examples" / "support" / f"{task}.jsonl" for task in ("tickets", "chats")}
SAME_MEANING = {
    "billing": "money_back",
    "shipping": "where_is_it",
    "accounts": "locked_out",
    "technical": "it_is_broken",
}


def rows(task):
    return [json.loads(line) for line in FILES[task].read_text().splitlines()]


def pairs(link):
    return {pair["source"]: pair["target"] for pair in link["pairs"]}


@pytest.fixture(scope="module")
def example(tmp_path_factory, tiny_bert):
    """Gives the config, on the stand-in's random weights with the messages' words as its pieces."""
    folder = tmp_path_factory.mktemp("support_bert")
    for file in [Path(tiny_bert, "config.json"), *Path(tiny_bert).glob("*model.*")]:
        shutil.copy(file, folder)
    words = sorted({word for task in FILES for row in rows(task) for word in row["text"].split()})
    (folder / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *words]))

    def config(**arguments):
        arguments |= {"encoder": folder, "width": 32}
        written = ", ".join(f"{k}={json.dumps(v, default=str)}" for k, v in arguments.items())
        return evaluate(f"(import 'examples/two_classifiers.jsonnet')({written})")

    return config


@pytest.fixture(scope="module")
def run(example, tmp_path_factory):
    return train(example(), tmp_path_factory.mktemp("classifiers") / "run")


def test_labels_of_the_same_meaning_are_paired(run):
    (link,) = Record.read(run).links
    assert pairs(link) == SAME_MEANING


def test_the_archive_works_where_nothing_of_this_package_is_registered(run, tmp_path):
    script = f"""
from allennlp.common.plugins import import_plugins
from allennlp.models.archival import load_archive
from allennlp.training import TrainerCallback

import_plugins()
archive = load_archive({str(run / "model.tar.gz")!r})
reader = archive.dataset_reader.readers["chats"]
instance = reader.text_to_instance("cannot log in to my account")
reader.apply_token_indexers(instance)
print(archive.model.eval().forward_on_instance(instance)["chats_label"])
print("clar" in TrainerCallback.list_available())
"""
    result = command("python", "-c", script, cwd=tmp_path)
    assert result.stdout.split() == ["locked_out", "False"], result.stderr


def test_the_report_has_pairs_and_curves_but_no_roles(run, tmp_path, capsys):
    arguments = ["report", str(run), "--output", str(tmp_path / "report.html")]
    assert main(arguments) == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<th>billing</th><th>money_back</th>" in page
    assert ">chats_accuracy</text>" in page
    assert "Roles" not in page
    assert main([*arguments, "--gold", "dev.conll09"]) == 1
    assert "--gold needs a polyglot_srl model, and this is multitask" in capsys.readouterr().err


def test_two_targets_share_a_source(example, tmp_path):
    # This task reuses the source's names, each for another meaning.
    names = list(SAME_MEANING)
    renamed = dict(zip(SAME_MEANING.values(), names[1:] + names[:1], strict=True))
    lines = [json.dumps(row | {"label": renamed[row["label"]]}) for row in rows("chats")]
    (tmp_path / "mails.jsonl").write_text("\n".join(lines))
    run = train(example(files=FILES | {"mails": tmp_path / "mails.jsonl"}), tmp_path / "run")
    assert {link["target"]: pairs(link) for link in Record.read(run).links} == {
        "chats": SAME_MEANING,
        "mails": {source: renamed[target] for source, target in SAME_MEANING.items()},
    }


def test_a_wrong_path_lists_the_heads(example, tmp_path):
    config = example()
    config["trainer"]["callbacks"][0]["source"]["module"] = "_heads.tickets.output"
    with pytest.raises(
        ConfigurationError, match="'_heads.tickets.output' is not a linear"
    ) as error:
        train(config, tmp_path / "run")
    for task in FILES:
        assert f"_heads.{task}._classification_layer: width 32, fits labels" in str(error.value)


def test_unequal_widths_list_the_heads(example, tmp_path):
    config = example()
    narrowing = {"input_dim": 32, "num_layers": 1, "hidden_dims": 16, "activations": "relu"}
    config["model"]["heads"]["chats"]["feedforward"] = narrowing
    with pytest.raises(ConfigurationError, match="32 for tickets, 16 for chats") as error:
        train(config, tmp_path / "run")
    assert "_heads.tickets._classification_layer: width 32" in str(error.value)
    assert "_heads.chats._classification_layer: width 16" in str(error.value)


def test_a_task_with_no_labels_is_named(example, tmp_path):
    config = example()
    config["trainer"]["callbacks"][0]["warmup_epochs"] = 0
    config["trainer"]["callbacks"][0]["source"]["task"] = "tix"
    with pytest.raises(ConfigurationError, match="no label of tix .* its 0 occurrences"):
        train(config, tmp_path / "run")


@Matcher.register("example_alphabetical")
class AlphabeticalMatcher(Matcher):
    def costs(self, source, target, trainer):
        ranks = [[sorted(h.labels).index(name) for name in h.labels] for h in (source, target)]
        return (torch.tensor(ranks[0])[:, None] - torch.tensor(ranks[1])).square()


@Transform.register("example_scale")
class Scale(Transform):
    def __init__(self, width: int, start: float) -> None:
        super().__init__()
        self.scale = torch.nn.Parameter(torch.full((width,), start))

    def forward(self, vectors):
        return vectors * self.scale


def test_a_users_matcher_and_transform(example, tmp_path):
    config = example()
    config["trainer"]["num_epochs"] = 2
    config["trainer"]["callbacks"][0] |= {
        "matcher": {"type": "example_alphabetical", "keep": "all"},
        "transform": {"type": "example_scale", "start": 5.0},
        "warmup_epochs": 1,
    }
    record = Record.read(train(config, tmp_path / "run"))
    in_order = zip(sorted(SAME_MEANING), sorted(SAME_MEANING.values()), strict=True)
    assert pairs(record.links[0]) == dict(in_order)
    scale = record.arrays["0.transform.scale"]
    assert scale.shape == (32,)
    assert 4.9 < scale.mean() < 5.0  # it starts too large, and the penalty shrinks it
