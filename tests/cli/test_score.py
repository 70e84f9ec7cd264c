import json
from pathlib import Path

import pytest

from clar_allennlp.cli.main import main
from tests.corpus.samples import BLIND, CONLL2009, CONLLU, JSONL, UP_ENGLISH


@pytest.fixture
def score(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(gold, system, *options):
        Path("gold").write_text(gold, encoding="utf-8")
        Path("system").write_text(system, encoding="utf-8")
        code = main(["score", "gold", "system", *options])
        return code, *capsys.readouterr()

    return run


def test_json_across_formats(score):
    code, out, _ = score(CONLL2009, JSONL.replace("A1", "A2"), "--json")
    result = json.loads(out)
    assert code == 0
    rates = {"precision": 0.8, "recall": 0.8, "f1": 0.8}
    assert result["semantic"] == {**rates, "correct": 4, "predicted": 5, "gold": 5}
    assert (result["arguments"]["correct"], result["senses"]["correct"]) == (2, 2)
    assert result["labels"]["A2"]["predicted"] == 1


def test_the_table_is_in_percent_and_keeps_labels_as_text(score):
    _, out, _ = score(CONLL2009, CONLL2009.replace("A1", "007"), "--per-label")
    rows = [line.split() for line in out.splitlines()]
    assert ["semantic", "80.00", "80.00", "80.00", "4", "5", "5"] in rows
    assert ["007", "0.00", "0.00", "0.00", "0", "1", "0"] in rows


def test_merge(score):
    Path("merge.json").write_text('# one label\n{"A2": "A1"}')
    _, out, _ = score(CONLL2009, CONLL2009.replace("A1", "A2"), "--json", "--merge", "merge.json")
    assert json.loads(out)["semantic"]["f1"] == 1


@pytest.mark.parametrize("content", ["A2=A1", '["A2"]', '{"A1": ["A2"]}'])
def test_a_wrong_merge_file_gets_an_example(score, content):
    Path("merge.json").write_text(content)
    code, _, err = score(CONLL2009, CONLL2009, "--merge", "merge.json")
    assert code == 1
    assert "merge.json" in err and '{"THL": "TWHEN"}' in err


def test_unannotated_gold_sentences_count_for_nothing(score):
    _, out, _ = score(CONLLU + UP_ENGLISH, CONLL2009 * 2, "--json")
    assert json.loads(out)["semantic"]["predicted"] == 5


@pytest.mark.parametrize(
    ("gold", "system", "message"),
    [
        (
            CONLL2009,
            JSONL.replace("will", "muss"),
            "system:2: the sentence differs from gold:3: word 2 is 'muss' here and 'will' there",
        ),
        (CONLL2009, JSONL.replace('"Hallo"', '"Hallo", "!"'), "2 words here and 1 there"),
        (CONLL2009 * 2, CONLL2009, "gold:7: this sentence is not in system"),
        (CONLL2009, CONLL2009 * 2, "system:7: this sentence is not in gold"),
        (BLIND, CONLL2009, "gold: the gold file has no senses or roles"),
    ],
    ids=["word", "length", "fewer", "more", "blind"],
)
def test_files_that_cannot_be_compared_are_refused(score, gold, system, message):
    code, out, err = score(gold, system)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert message in err
