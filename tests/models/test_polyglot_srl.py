import json
import shutil
import tarfile

import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.data import Batch
from allennlp.models.archival import load_archive

from clar_allennlp.corpus import Argument, Frame, Sentence, write_corpus
from clar_allennlp.files import UserError
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.modules.word_encoder import WordEncoder
from tests.shared_data import SHARED_DATA, needs_shared_data
from tests.stand_ins import sample_file, sample_words, write_stand_in_vectors
from tests.training import Code, experiment, metrics, train

WRITE = {
    "words": ["Sie", "schrieb", "es"],
    "predicates": [1],
    "lemmas": ["sie", "schreiben", "es"],
    "pos": ["PRON", "VERB", "PRON"],
}


def stand_in_vectors(folder, kind="muse", **options):
    """Each file has `early`, two fillers, `late`, and then the training words."""
    files, vectors = {}, {}
    for name in ("en", "de"):
        words = ["early", "f1", "f2", "late", "die", *(w.lower() for w in sample_words(name))]
        files[name] = str(folder / f"stand-in.{name}.vec")
        vectors[name] = write_stand_in_vectors(
            folder / f"stand-in.{name}.vec", [*dict.fromkeys(words)]
        )
    more = "".join(f", {key}={value}" for key, value in options.items())
    return Code(f"clar.{kind}({json.dumps(files)}{more})"), vectors


@pytest.mark.parametrize("architecture", ["fast", "paper"])
@pytest.mark.parametrize("kind", ["bert", "muse", "fasttext"])
def test_trains_saves_and_loads(tmp_path, tiny_bert, architecture, kind):
    options = {} if kind == "bert" else {"embedder": stand_in_vectors(tmp_path, kind)[0]}
    run = train(experiment(tiny_bert, architecture=architecture, **options), tmp_path / "run")
    again = evaluate_from_archive(run / "model.tar.gz", str(sample_file("de", "dev")), batch_size=7)
    assert again["de_semantic_f1"] == metrics(run)["best_validation_de_semantic_f1"] > 0
    assert not any(name.startswith("en_") for name in again)
    (answer,) = Labeller.load(run / "model.tar.gz").label([WRITE], "de")
    assert answer["frames"][0]["sense"] == "schreiben.01"


def test_it_learns_the_sample(tiny_run):
    english = evaluate_from_archive(tiny_run, json.dumps({"en": str(sample_file("en", "dev"))}))
    assert english["en_argument_f1"] > 0.3
    assert metrics(tiny_run)["best_validation_de_argument_f1"] > 0.3


def test_the_archive_holds_the_pairs(tiny_run):
    with tarfile.open(tiny_run / "model.tar.gz") as archive:
        record = json.load(archive.extractfile("clar/pairs.json"))
    assert record["links"][0]["pairs"]
    assert record["penalties"]


def test_the_paper_architecture_has_the_papers_sizes(tmp_path):
    embedder, _ = stand_in_vectors(tmp_path)
    config = experiment(small=False, architecture="paper", embedder=embedder, method="polyglot")
    trainer = config["trainer"]
    assert (trainer["optimizer"]["type"], trainer["num_epochs"], trainer["patience"]) == (
        "adam",
        20,
        5,
    )
    assert trainer["validation_metric"] == ["+de_semantic_f1"]
    encoder = TrainModel.from_params(
        Params({k: v for k, v in config.items() if not k.endswith("seed")}),
        serialization_dir=str(tmp_path),
        local_rank=0,
    ).model.role_encoder
    lstm = encoder.encoder._module
    assert lstm.input_size == 100 + 8 + 100 + 32 + 16
    assert (lstm.num_layers, lstm.hidden_size, lstm.dropout, lstm.bidirectional) == (
        4,
        512,
        0.1,
        True,
    )
    assert len(encoder.highway._layers) == 5


def test_the_paper_architecture_says_what_it_needs(tmp_path, tiny_bert):
    labeller = Labeller.load(train(experiment(tiny_bert, architecture="paper"), tmp_path))
    for key, message in [
        ("lemmas", "needs lemmas"),
        ("pos", "needs tags"),
        ("predicates", "no predicates"),
    ]:
        with pytest.raises(UserError, match=message):
            labeller.label([{**WRITE, key: None}], "de")


def test_the_archive_keeps_early_rows_and_training_words_without_their_files(tmp_path):
    (tmp_path / "vectors").mkdir()
    embedder, vectors = stand_in_vectors(tmp_path / "vectors", max_vectors=2)
    run = train(experiment(embedder=embedder), tmp_path / "run")
    shutil.rmtree(tmp_path / "vectors")
    archive = load_archive(run / "model.tar.gz")

    def vector(language, word):
        instance = archive.dataset_reader.text_to_instance(language, Sentence([word]))
        archive.dataset_reader.apply_token_indexers(instance)
        instance.index_fields(archive.model.vocab)
        return archive.model.embedder(instance.as_tensor_dict()["tokens"])[0].tolist()

    assert vector("en", "F1") == vectors["en"]["f1"]
    assert vector("de", "die") == vectors["de"]["die"] != vector("en", "die")
    assert vector("de", "f2") == [0] * 8
    assert not any("embedder" in name for name in torch.load(run / "best.th"))


def test_fine_tuning_has_its_own_learning_rate(tmp_path, tiny_bert):
    embedder = Code(f"clar.bert({json.dumps(tiny_bert)}, fine_tune=true, learning_rate=1e-5)")
    run = train(experiment(embedder=embedder, learning_rate=0.01), tmp_path)
    tuned = load_archive(run / "model.tar.gz").model.embedder.token_embedder_pretrained.encoder
    before = WordEncoder(tiny_bert).state_dict()
    change = max((value - before[name]).abs().max() for name, value in tuned.state_dict().items())
    assert 0 < change < 18 * 2e-5


def test_czech_senses_and_cells_with_several_labels(tmp_path, tiny_bert):
    both = [Argument("ACT", 0), Argument("PAT", 0)]
    frames = [Frame(1, "v-w1f2", both), Frame(2, "kniha", [Argument("RSTR", 1)])]
    sentence = Sentence(["a", "b", "c"], frames, predicted_lemmas=["a", "dát", "kniha"])
    write_corpus([sentence], tmp_path / "cs.conll09")
    data = {"cs": {"train": tmp_path / "cs.conll09"}}
    options = {"method": "monolingual", "batches_per_epoch": 20, "learning_rate": 0.02}
    run = train(experiment(tiny_bert, data=data, target="cs", **options), tmp_path / "run")
    request = {"words": ["a", "b", "c"], "predicates": [1, 2], "lemmas": ["a", "dát", "stůl"]}
    first, second = Labeller.load(run).label([request])[0]["frames"]
    assert (first["sense"], second["sense"]) == ("v-w1f2", "stůl")
    assert [(a["role"], a["head"]) for a in first["arguments"]] == [("ACT", 0), ("PAT", 0)]


@needs_shared_data
def test_the_shared_tasks_trial_files(tmp_path, tiny_bert):
    names = {"en": "English", "de": "German", "es": "Spanish"}
    files = {k: SHARED_DATA / "formats" / f"CoNLL2009-ST-{v}-trial.txt" for k, v in names.items()}
    data = {name: {"train": file, "dev": file} for name, file in files.items()}
    config = experiment(tiny_bert, data=data, target=["de", "es"], architecture="paper")
    result = metrics(train(config, tmp_path))
    assert all(result[f"best_validation_{name}_sense_accuracy"] > 0.6 for name in names)


def test_vectors_that_cover_no_training_word_are_refused(tmp_path):
    embedder, _ = stand_in_vectors(tmp_path)
    write_stand_in_vectors(tmp_path / "stand-in.de.vec", [".", ",", "чай", "да"])
    with pytest.raises(UserError, match=r"de.vec: it has vectors for 0 of the \d+ training words"):
        train(experiment(embedder=embedder), tmp_path / "run")


def test_evaluating_on_another_languages_roles_says_so(tiny_run):
    with pytest.raises(SystemExit, match='scored as de.*ARG1.*\'{"en": "FILE"}\''):
        evaluate_from_archive(tiny_run, str(sample_file("en", "dev")))


def test_each_lesson_has_its_own_loss(tiny_run):
    archive = load_archive(tiny_run)
    model, reader = archive.model.eval(), archive.dataset_reader

    def trained_parts(*lessons):
        file = {"path": str(sample_file("de")), "max_sentences": 8, "teaches": lessons}
        batch = Batch(reader.read({"de": file}))
        batch.index_instances(model.vocab)
        model.zero_grad(set_to_none=True)
        model(**batch.as_tensor_dict())["loss"].backward()
        heads = model.networks["de"].heads
        parts = {"roles": heads.roles, "senses": heads.senses, "predicates": heads.finder}
        return {
            name
            for name, part in (parts | {"tree": model.syntax}).items()
            if any(p.grad is not None and p.grad.any() for p in part.parameters())
        }

    for lessons in [("tree",), ("roles",), ("roles", "senses"), ("predicates", "tree")]:
        assert trained_parts(*lessons) == set(lessons)
