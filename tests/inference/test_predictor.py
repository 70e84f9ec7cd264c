"""`allennlp predict` and `allennlp evaluate`, and the predictor in Python."""

import io
import json
import shutil
import sys
from pathlib import Path

import pytest
from allennlp.commands import main
from allennlp.predictors import Predictor

import clar_allennlp as clar
from clar_allennlp.corpus import Argument, Frame, Sentence
from clar_allennlp.inference.predictor import PolyglotSrlPredictor
from clar_allennlp.inference.srl_bert import to_srl_bert
from tests.stand_ins import sample_file

WORDS = ["Sie", "schrieb", "dem", "Kind", "einen", "Brief", "."]
LINE = json.dumps({"language": "de", "words": WORDS}) + "\n"


@pytest.fixture
def allennlp(tmp_path, tiny_run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(tiny_run / "model.tar.gz", tmp_path)

    def run(command, *options):
        arguments = [command, "model.tar.gz", *options, "--include-package", "clar_allennlp"]
        monkeypatch.setattr(sys, "argv", ["allennlp", *arguments])
        main()

    return run


@pytest.mark.parametrize(
    ("command", "option", "output"),
    [
        ("predict", "--output-file", "./in.jsonl"),
        ("predict", "--output-file", "model.tar.gz"),
        ("evaluate", "--predictions-output-file", "in.jsonl"),
        ("evaluate", "--output-file", "in.jsonl"),
    ],
)
def test_an_output_never_replaces_an_input(allennlp, command, option, output):
    clar.write_corpus(clar.read_corpus(sample_file("de", "dev")), "in.jsonl")
    before = Path(output).read_bytes()
    with pytest.raises(SystemExit, match="would replace its own input"):
        allennlp(command, "in.jsonl", option, output)
    assert Path(output).read_bytes() == before


@pytest.mark.parametrize("bad", ['{"words": \n', '{"language": "fr", "words": ["a"]}\n', "[1]\n"])
def test_a_bad_line_is_named_and_the_old_output_stays(allennlp, bad):
    Path("in.jsonl").write_text(LINE * 1500 + bad)
    Path("out.jsonl").write_text("old")
    with pytest.raises(SystemExit, match="in.jsonl:1501: "):
        allennlp("predict", "in.jsonl", "--output-file", "out.jsonl", "--silent")
    assert Path("out.jsonl").read_text() == "old"


def test_standard_input_is_answered_on_the_console(allennlp, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(2 * LINE.encode())))
    allennlp("predict", "-")
    printed = capsys.readouterr().out
    assert "input 1: " in printed
    assert printed.count("prediction: ") == printed.count("schreiben.01") == 2


def write_partly_annotated(name):
    sentences = list(clar.read_corpus(sample_file("de", "dev")))
    sentences.insert(3, Sentence(WORDS, annotated=False))
    clar.write_corpus(sentences, name)
    return [sentence.words for sentence in sentences]


def test_the_dataset_reader_drops_no_sentence(allennlp):
    words = write_partly_annotated("in.conllu")
    allennlp("predict", "in.conllu", "--use-dataset-reader", "--output-file", "out", "--silent")
    answers = list(clar.read_corpus("out"))
    assert [answer.words for answer in answers] == words
    assert answers[3].frames[0].sense == "schreiben.01"


def test_the_predictions_of_evaluate_give_its_score(allennlp):
    write_partly_annotated("gold.jsonl")
    options = ["--predictions-output-file", "out.preds", "--output-file", "metrics.json"]
    allennlp("evaluate", "gold.jsonl", *options)
    reported = json.loads(Path("metrics.json").read_text())["de_semantic_f1"]
    assert clar.score("gold.jsonl", "out.preds").semantic.f1 == pytest.approx(reported)
    assert reported > 0.3


def test_another_predictor_is_left_alone(allennlp):
    @Predictor.register("word_counter", exist_ok=True)
    class WordCounter(Predictor):
        def predict_json(self, inputs):
            return {"count": len(inputs["words"])}

    Path("in.jsonl").write_text(LINE)
    allennlp("predict", "in.jsonl", "--predictor", "word_counter", "--output-file", "out")
    assert Path("out").read_text() == '{"count": 7}\n'


def _load_line(self, line):
    return {"language": "de", "words": line.split()} if line.startswith("Sie") else json.loads(line)


def _predict_json(self, inputs):
    return PolyglotSrlPredictor.predict_json(self, inputs) | {"mine": True}


def _predict_batch_json(self, inputs):
    return [a | {"mine": True} for a in PolyglotSrlPredictor.predict_batch_json(self, inputs)]


@pytest.mark.parametrize("method", [_load_line, _predict_json, _predict_batch_json])
def test_the_methods_of_a_subclass_see_every_line(allennlp, method):
    subclass = type("Mine", (PolyglotSrlPredictor,), {method.__name__[1:]: method})
    Predictor.register("mine", exist_ok=True)(subclass)
    line = " ".join(WORDS) + "\n" if method is _load_line else LINE
    options = ["--predictor", "mine", "--batch-size", "2", "--output-file", "out", "--silent"]
    Path("in").write_text(line * 3)
    allennlp("predict", "in", *options)
    written = Path("out").read_text()
    assert written.count("schreiben.01") == 3
    assert written.count('"mine"') == (0 if method is _load_line else 3)

    Path("in").write_text(line * 3 + '\n{"words": 1}\n' + line)
    with pytest.raises(SystemExit, match="in:5: "):
        allennlp("predict", "in", *options)
    assert Path("out").read_text() == written


def test_a_program_for_srl_bert_needs_one_more_option(tiny_run):
    import clar_allennlp.plugin  # noqa: F401

    predictor = Predictor.from_path(tiny_run / "model.tar.gz", output_format="srl_bert")
    answer = predictor.predict(sentence="She wrote the child a letter.")
    assert [verb["verb"] for verb in answer["verbs"]] == ["wrote"]
    assert "[V: wrote]" in answer["verbs"][0]["description"]
    assert predictor.predict_tokenized(answer["words"])["verbs"] == answer["verbs"]
    assert predictor.predict_tokenized([])["verbs"] == []


def test_tags_and_description_are_those_of_srl_bert():
    arguments = [Argument("A0", 0), Argument("A1", 5, (4, 5)), Argument("A2", 3, (2, 3))]
    assert to_srl_bert(Sentence(WORDS, [Frame(1, "schreiben.01", arguments)])) == {
        "verbs": [
            {
                "verb": "schrieb",
                "description": "[A0: Sie] [V: schrieb] [A2: dem Kind] [A1: einen Brief] .",
                "tags": ["B-A0", "B-V", "B-A2", "I-A2", "B-A1", "I-A1", "O"],
            }
        ],
        "words": WORDS,
    }
