import json
import sys

import pytest
from allennlp.commands import main

from clar_allennlp.corpus import read_corpus
from clar_allennlp.files import UserError
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.onnx_engine import OnnxEngine
from tests.stand_ins import sample_file

WRITE = ["Sie", "schrieb", "dem", "Kind", "einen", "Brief", "."]


@pytest.fixture(scope="module")
def labeller(tiny_run):
    return Labeller.load(tiny_run / "model.tar.gz")


def labels(answer):
    return [
        (f["predicate"], f["sense"], [(a["role"], a["head"], a["span"]) for a in f["arguments"]])
        for f in answer["frames"]
    ]


def test_allennlp_predict(tmp_path, tiny_run, labeller, monkeypatch):
    records = [
        {"language": "de", "words": WRITE, "predicates": [1]},
        {"language": "en", "sentence": "She wrote the child a letter."},
        {"language": "de", "sentence": ""},
    ]
    (tmp_path / "in").write_text("\ufeff" + "\n\n".join(map(json.dumps, records)), encoding="utf-8")
    files = [
        str(tiny_run / "model.tar.gz"),
        str(tmp_path / "in"),
        "--output-file",
        str(tmp_path / "out"),
    ]
    options = ["--batch-size", "3", "--include-package", "clar_allennlp"]
    monkeypatch.setattr(sys, "argv", ["allennlp", "predict", *files, *options])
    main()
    german, english, empty = map(json.loads, (tmp_path / "out").read_text().splitlines())
    assert [german, english, empty] == labeller.label(records)
    assert [(f["predicate"], f["sense"]) for f in german["frames"]] == [(1, "schreiben.01")]
    assert [(f["predicate"], f["sense"]) for f in english["frames"]] == [(1, "write.01")]
    assert german["frames"][0]["arguments"]
    for argument in german["frames"][0]["arguments"]:
        assert argument["span"][0] <= argument["head"] <= argument["span"][1]
        assert 0 < argument["score"] <= 1
    assert (empty["words"], empty["frames"]) == ([], [])


@pytest.mark.parametrize("fast", [False, True])
def test_a_sentence_gets_the_same_labels_alone_as_in_a_mixed_batch(tiny_run, fast):
    labeller = Labeller.load(tiny_run, fast=fast)
    records = [
        {"language": language, "words": sentence.words}
        for language in ("de", "en")
        for sentence in list(read_corpus(sample_file(language, "dev")))[:20]
    ]
    together = [labels(answer) for answer in labeller.label(records)]
    assert together == [labels(labeller.label([record])[0]) for record in records]
    assert sum(map(len, together)) > 20


def test_given_predicates_are_kept_exactly(labeller):
    twice = {"words": WRITE * 2, "predicates": [8, 1]}
    first, second = labeller.label([twice, {"words": WRITE, "predicates": []}], "de")
    assert [(f["predicate"], f["sense"]) for f in first["frames"]] == [
        (1, "schreiben.01"),
        (8, "schreiben.01"),
    ]
    assert second["frames"] == []


def test_senses_follow_the_lemma(labeller):
    def sense(word, lemma=None):
        record = {"words": ["They", word], "predicates": [1], "lemmas": lemma and ["they", lemma]}
        return labeller.label([record], "en")[0]["frames"][0]["sense"]

    assert sense("wrote") == sense("xyz", "write") == "write.01"
    assert sense("wrote", "blick") == sense("blicked") == "blick.01"


def test_odd_tokens_keep_their_places(labeller):
    words = ["", "\u200b", "😀", "https://example.org/" + "a/b?" * 200, "a\u0308", *WRITE]
    (answer,) = labeller.label([{"words": words, "predicates": [0, 6]}], "de")
    assert answer["words"] == words
    assert [frame["predicate"] for frame in answer["frames"]] == [0, 6]
    assert answer["frames"][1]["sense"] == "schreiben.01"


def test_a_thousand_words(labeller):
    words, predicates = WRITE * 143, list(range(1, 1001, 7))
    (answer,) = labeller.label([{"words": words, "predicates": predicates}], "de")
    assert [(f["predicate"], f["sense"]) for f in answer["frames"]] == [
        (p, "schreiben.01") for p in predicates
    ]


def test_offsets_point_into_the_text_as_given(labeller):
    text = "  Die Ma\u0308dchen\tgaben  ihm 😀."
    (answer,) = labeller.label([text], "de")
    assert answer["words"] == ["Die", "Ma\u0308dchen", "gaben", "ihm", "😀", "."]
    assert [text[start:end] for start, end in answer["offsets"]] == answer["words"]


def test_spans_follow_the_given_tree(labeller):
    record = {"words": WRITE, "predicates": [1], "heads": [1, -1, 3, 1, 5, 1, 1]}
    arguments = labeller.label([record], "de")[0]["frames"][0]["arguments"]
    subtrees = {0: [0, 0], 3: [2, 3], 5: [4, 5]}
    assert {3, 5} & {argument["head"] for argument in arguments}
    assert all(argument["span"] == subtrees[argument["head"]] for argument in arguments)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"language": "fr", "words": ["a"]}, "'fr'; it knows de, en"),
        ({"words": ["a"]}, '"language"'),
        ({"language": "de", "text": "a"}, '"sentence" or "words"'),
        ({"language": "de", "words": ["a"], "predicates": [1]}, "from 0 to 0"),
        ({"language": "de", "sentence": "a", "predicates": [0]}, 'give "words"'),
        ({"language": "de", "sentence": "a " * 5001}, "the limit"),
    ],
)
def test_mistakes_are_named(labeller, record, message):
    with pytest.raises(UserError, match=message):
        labeller.label([record])


def test_allennlp_predict_batches_a_file_by_default(tmp_path, tiny_run, monkeypatch):
    (tmp_path / "in").write_text('{"language": "de", "words": ["a"]}\n' * 5)
    sizes, label = [], OnnxEngine.label

    def counting(engine, examples):
        sizes.append(len(examples))
        return label(engine, examples)

    monkeypatch.setattr(OnnxEngine, "label", counting)
    monkeypatch.setattr(sys, "argv", ["allennlp", "predict", str(tiny_run), str(tmp_path / "in")])
    main()
    assert sizes == [5]
