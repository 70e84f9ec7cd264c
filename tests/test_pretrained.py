"""The ready model, on the real XLM-R, goes wherever an archive does."""

import json
import re
from itertools import islice
from pathlib import Path

import pytest

import clar_allennlp as clar
from clar_allennlp.cli.main import main
from clar_allennlp.compat.own_archives import READY_MODEL
from tests.manual import ROOT, run_commands, snippets
from tests.stand_ins import sample_file
from tests.training import command

ENGLISH, FINNISH = "The teacher bought a book yesterday.", "Opettaja osti eilen kirjan."


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def roles(record):
    (frame,) = record["frames"]
    return {record["words"][a["head"]]: a["role"] for a in frame["arguments"]}


def without_scores(view):
    return " ".join(re.sub(r"\d\.\d\d", "", view).split())


def test_it_is_small_enough_to_ship():
    assert READY_MODEL.stat().st_size <= 12_000_000


def test_only_english_gets_english_senses():
    labeller = clar.load("pretrained")
    (english,), (finnish,) = labeller.label([ENGLISH]), labeller.label([FINNISH], "fi")
    assert [record["frames"][0]["sense"] for record in (english, finnish)] == ["buy.01", "osti"]
    assert roles(finnish) == {"Opettaja": "ARG0", "eilen": "ARGM-TMP", "kirjan": "ARG1"}


def test_a_tagged_verb_of_an_unseen_language_is_a_predicate():
    words = ["老师", "昨天", "给", "了", "孩子", "一", "本", "书", "。"]
    tags = ["NOUN", "NOUN", "VERB", "AUX", "NOUN", "NUM", "NOUN", "NOUN", "PUNCT"]
    (answer,) = clar.load("pretrained").label([{"words": words, "pos": tags}], "zh")
    assert {frame["predicate"]: frame["score"] for frame in answer["frames"]}[2] == 1


def test_allennlp_predict_takes_it():
    Path("in.jsonl").write_text(json.dumps({"sentence": FINNISH, "language": "fi"}))
    options = ["--include-package", "clar_allennlp", "--output-file", "out.jsonl"]
    done = command("allennlp", "predict", "pretrained", "in.jsonl", *options)
    assert done.returncode == 0, done.stderr
    assert roles(json.loads(Path("out.jsonl").read_text()))["Opettaja"] == "ARG0"


def test_parallel_text_needs_no_training():
    Path("en.txt").write_text(ENGLISH)
    Path("fi.txt").write_text(FINNISH)
    both = ["en.txt", "fi.txt", "--archive", "pretrained", "--languages", "en", "fi", "--output"]
    assert main(["align", *both, "aligned.jsonl"]) == main(["project", *both, "fi.jsonl"]) == 0
    (pair,) = json.loads(Path("aligned.jsonl").read_text())["pairs"]
    assert pair["lemmas"] == ["buy", "osti"]
    assert roles(json.loads(Path("fi.jsonl").read_text()))["kirjan"] == "ARG1"


def test_a_role_with_a_given_pair_needs_no_example():
    corpus = clar.read_corpus(sample_file("de"))
    core = (s for s in corpus if all(a.role[1].isdigit() for f in s.frames for a in f.arguments))
    clar.write_corpus(islice(core, 10), "own.conllu")
    options = {"language": "de", "output": "de.tar.gz", "pairs": {"ZEIT": "ARGM-TMP"}}
    assert clar.adapt("pretrained", "own.conllu", **options).untaught == ["ZEIT"]
    (answer,) = clar.load("de.tar.gz").label(["Die Lehrerin kaufte gestern ein Buch."], "de")
    assert roles(answer) == {"Lehrerin": "A0", "gestern": "ZEIT", "Buch": "A1"}


def test_the_readme_shows_its_real_output():
    (session,) = snippets("README.md", "console")
    lines = session.splitlines(keepends=True)
    shown = "".join(line for line in lines if not line.startswith("$ "))
    printed = run_commands("".join(line[2:] for line in lines if line.startswith("$ ")))
    assert without_scores(printed) == without_scores(shown)


def test_the_tutorial():
    page = ROOT / "docs" / "tutorial.md"
    printed = run_commands("".join(snippets(page, "sh")))
    first_labels, _, _, own_labels = snippets(page, "text")
    assert without_scores(first_labels) in without_scores(printed)
    assert without_scores(own_labels) in without_scores(printed)
    assert re.search(r"^ZEIT +ARGM-TMP$", printed, re.MULTILINE)
    labelled = [*clar.read_corpus("treebank.labelled.conllu")]
    assert len(labelled) == 200 and sum(bool(s.frames) for s in labelled) > 190
    names = {}
    exec(*snippets(page, "python"), names)
    assert roles(names["answers"][0]) == {"Lehrerin": "A0", "Kind": "A2", "Buch": "A1"}
