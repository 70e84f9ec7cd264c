import json
from collections import Counter
from dataclasses import replace

import pytest
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import DataLoader, DatasetReader, Vocabulary

import clar_allennlp.plugin  # noqa: F401
from clar_allennlp.corpus import Argument, Frame, Sentence, read_corpus, write_corpus
from clar_allennlp.files import CorpusError
from tests.stand_ins import sample_file
from tests.training import Code, experiment

DIE = Sentence(
    ["die", "x"],
    [Frame(0, "die.01", [Argument("PAT", 1), Argument("ACT", 1)])],
    lemmas=["gold", "x"],
    predicted_lemmas=["guessed", "x"],
    pos=["V", "N"],
    predicted_pos=["W", "N"],
)


def reader(feature="text", **options):
    indexers = {"tokens": {"type": "language_id", "feature_name": feature}}
    params = {"type": "conll2009_polyglot", "token_indexers": indexers, **options}
    return DatasetReader.from_params(Params(params))


def corpus(folder, *sentences):
    write_corpus(sentences, folder / "corpus.conll09")
    return str(folder / "corpus.conll09")


def batches(german=20, **options):
    data = {
        "en": sample_file("en"),
        "de": {"path": str(sample_file("de")), "max_sentences": german},
    }
    params = Params({"type": "polyglot", "batch_size": 10, **options})
    loader = DataLoader.from_params(params, reader=reader(), data_path=data)
    loader.index_with(Vocabulary.from_instances(loader.iter_instances()))
    found = [batch["examples"] for batch in loader]
    assert len(found) == len(loader)
    return found


def test_each_language_has_its_own_vocabulary(tmp_path):
    path = corpus(tmp_path, DIE)
    vocab = Vocabulary.from_instances(reader().read({"en": path, "de": path, "to": [path, path]}))
    assert len({vocab.get_token_index(f"{name}:die") for name in ("en", "de", "to", "?")}) == 4
    assert set(vocab.get_token_to_index_vocabulary("to_role_labels")) == {"_", "ACT|PAT"}


@pytest.mark.parametrize(("gold", "expected"), [(False, ("guessed", "W")), (True, ("gold", "V"))])
def test_predicted_columns_are_the_default(tmp_path, gold, expected):
    options = {"gold_columns": True} if gold else {}
    (instance,) = reader(target="en", **options).read(corpus(tmp_path, DIE))
    assert (instance["tokens"][0].lemma_, instance["tokens"][0].tag_) == expected


@pytest.mark.parametrize(("feature", "column"), [("lemma_", "PLEMMA"), ("tag_", "PPOS")])
def test_a_needed_column_is_named_with_its_line(tmp_path, feature, column):
    path = corpus(tmp_path, DIE, replace(DIE, predicted_lemmas=None, predicted_pos=None))
    with pytest.raises(CorpusError, match=f"corpus.conll09:4: .*{column}"):
        list(reader(feature).read({"en": path}))


def test_a_corpus_without_predicates_is_refused(tmp_path):
    with pytest.raises(CorpusError, match="corpus.conll09: no sentence .* is annotated"):
        list(reader().read({"en": corpus(tmp_path, replace(DIE, frames=[]))}))


def test_a_missing_file_is_reported_before_any_is_read():
    with pytest.raises(CorpusError, match="absent.txt: there is no such file"):
        next(reader().read({"en": sample_file("en"), "de": "absent.txt"}))


def test_evaluation_sees_each_sentence_once_shortest_first():
    examples = [example for batch in batches() for example in batch]
    lengths = [len(example.sentence.words) for example in examples]
    assert lengths == sorted(lengths)
    assert len({(e.language, e.sentence.line) for e in examples}) == len(examples) == 270


def test_the_mix_sets_each_languages_share():
    found = batches(training=True, mix={"en": 1, "de": 3}, batches_per_epoch=100)
    assert Counter(batch[0].language for batch in found) == {"en": 25, "de": 75}
    english = [batch for batch in found if batch[0].language == "en"]
    assert len({example.sentence.line for batch in english for example in batch}) == 250
    lengths = [[len(example.sentence.words) for example in batch] for batch in english]
    assert sum(map(sum, lengths)) > 0.85 * sum(max(row) * len(row) for row in lengths)


def test_by_default_a_small_language_is_not_drowned():
    found = batches(german=10, training=True, batches_per_epoch=60)
    assert Counter(batch[0].language for batch in found) == {"en": 50, "de": 10}


def test_a_mix_must_name_every_language():
    with pytest.raises(ConfigurationError, match="positive weight"):
        batches(training=True, mix={"en": 1})


def examples(data_path):
    return [instance["examples"].metadata for instance in reader().read(data_path)]


def test_max_sentences_counts_through_a_languages_files():
    files = [str(sample_file("de", "dev")), str(sample_file("de")), str(sample_file("en"))]
    data = Code(f"clar.sample {{ de: {{ train: {json.dumps(files)}, max_sentences: 60 }} }}")
    german = examples({"de": experiment(data=data)["train_data_path"]["de"]})
    first = [*read_corpus(files[0]), *read_corpus(files[1])][:60]
    assert [example.sentence for example in german] == first


def test_a_corpus_without_arguments_is_refused(tmp_path):
    path = corpus(tmp_path, replace(DIE, frames=[Frame(0, "die.01")]))
    with pytest.raises(CorpusError, match="none of the 1 .* has an argument"):
        examples({"en": path})


def test_a_treebank_teaches_its_trees_and_none_of_its_roles(tmp_path):
    path = corpus(tmp_path, replace(DIE, heads=[-1, 0], relations=["root", "obj"]), DIE)
    instances = list(reader().read({"en": {"path": path, "teaches": ["tree"]}}))
    assert [instance["examples"].metadata.teaches for instance in instances] == [{"tree"}]
    vocab = Vocabulary.from_instances(instances)
    assert set(vocab.get_token_to_index_vocabulary("relation_labels")) == {"root", "obj"}
    assert not any(name.startswith("en_") for name in vocab.get_namespaces())


def test_a_treebank_without_trees_is_refused(tmp_path):
    with pytest.raises(CorpusError, match="no sentence with a tree"):
        examples({"en": {"path": corpus(tmp_path, DIE), "teaches": ["tree"]}})


def test_a_misspelt_key_of_a_file_is_named():
    with pytest.raises(ConfigurationError, match="has the keys path, max_sentence. "):
        examples({"en": {"path": str(sample_file("en")), "max_sentence": 3}})
