"""An SRL archive inside another model: training_configs/examples/srl_classifier.jsonnet."""

import json
import shutil

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch
from allennlp.models.archival import load_archive
from allennlp.predictors import Predictor

from clar_allennlp.corpus import Sentence
from tests.stand_ins import sample_words, write_stand_in_vectors
from tests.training import Code, evaluate, experiment, metrics, train

TEXTS = ["the book", "the teacher gave the child a parcel"]


def example(archive, epochs, **arguments):
    arguments |= {"archive": str(archive), "width": 32}
    written = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
    config = evaluate(f"(import 'examples/srl_classifier.jsonnet')({written})")
    config["trainer"]["num_epochs"] = epochs
    return config


def tokens(archive, *arguments):
    instance = archive.dataset_reader.text_to_instance(*arguments)
    archive.dataset_reader.apply_token_indexers(instance)
    batch = Batch([instance])
    batch.index_instances(archive.model.vocab)
    return batch.as_tensor_dict()["tokens"]


def same_vectors(inner, outer, language="en"):
    """Whether the classifier sees just what the SRL model makes of a sentence."""
    vectors = inner.model.eval().embedder(tokens(inner, language, Sentence(TEXTS[1].split())))
    own, _ = inner.model.networks[language].trunk(
        vectors, torch.ones(vectors.shape[:2], dtype=bool)
    )
    seen = outer.model.eval()._text_field_embedder(tokens(outer, TEXTS[1]))
    return torch.allclose(own.vectors, seen, atol=1e-6)


@pytest.fixture(scope="module")
def srl_run(tmp_path_factory, tiny_bert):
    config = experiment(tiny_bert, method="polyglot", epochs=1)
    return train(config, tmp_path_factory.mktemp("srl") / "run")


@pytest.mark.parametrize("trainable", [False, True])
def test_the_outer_archive_predicts_once_the_inner_one_is_gone(srl_run, tmp_path, trainable):
    inner = tmp_path / "srl.tar.gz"
    shutil.copy(srl_run / "model.tar.gz", inner)
    run = train(example(inner, epochs=4, trainable=trainable), tmp_path / "run")
    inner.unlink()
    first_epoch = json.loads((run / "metrics_epoch_0.json").read_text())
    assert metrics(run)["training_loss"] < first_epoch["training_loss"]

    outer = load_archive(run / "model.tar.gz")
    predictor = Predictor.from_archive(outer)
    together = predictor.predict_batch_json([{"sentence": text} for text in TEXTS])
    assert together[0]["label"] in {"billing", "shipping", "accounts", "technical"}
    assert together[0]["probs"] == pytest.approx(predictor.predict(TEXTS[0])["probs"], abs=1e-3)
    assert same_vectors(load_archive(srl_run), outer) != trainable


def test_an_archive_with_word_tables_keeps_its_own_vocabulary(tmp_path):
    files = {language: str(tmp_path / f"{language}.vec") for language in ("en", "de")}
    for language in files:
        write_stand_in_vectors(tmp_path / f"{language}.vec", sample_words(language))
    with_words = "{features: {word: {attribute: 'text', dim: 4}}}"
    config = experiment(
        embedder=Code(f"clar.muse({json.dumps(files)})"),
        architecture=Code(f"(import 'parts/architectures.libsonnet').fast + {with_words}"),
        method="polyglot",
        epochs=1,
    )
    inner = train(config, tmp_path / "srl")
    run = train(example(inner, epochs=1), tmp_path / "run")
    assert same_vectors(load_archive(inner), load_archive(run / "model.tar.gz"))


def test_a_target_gives_the_vectors_of_its_own_layers(tmp_path, tiny_bert):
    inner = train(experiment(tiny_bert), tmp_path / "srl")
    outer = load_archive(train(example(inner, epochs=1, language="de"), tmp_path / "run"))
    assert same_vectors(load_archive(inner), outer, "de")
    assert not same_vectors(load_archive(inner), outer, "en")


def test_an_unknown_language_is_refused(srl_run, tmp_path):
    with pytest.raises(ConfigurationError, match="was not trained on the language 'fi'"):
        train(example(srl_run, epochs=1, language="fi"), tmp_path / "run")
