import json
import shutil

import pytest

from clar_allennlp.cli.main import main
from clar_allennlp.corpus import read_corpus
from clar_allennlp.scoring import score_files
from tests.stand_ins import sample_file, write_stand_in_bert
from tests.training import command, experiment, metrics, train

TEXT = "Sie schrieb dem Kind einen Brief. Er schrieb ihr <b>Geld</b>\x1b.\n"


@pytest.fixture
def label(tmp_path, tiny_run):
    def run(text, output, *options, archive=tiny_run / "model.tar.gz", language="de"):
        (tmp_path / "in.txt").write_text(text, encoding="utf-8")
        files = [str(archive), str(tmp_path / "in.txt"), "--output", str(tmp_path / output)]
        return main(["label", *files, "--language", language, *options])

    return run


@pytest.mark.parametrize("blind", [False, True])
def test_fills_a_conll_file_with_the_score_that_training_reported(tmp_path, tiny_run, label, blind):
    gold = sample_file("de", "dev")
    rows = [line.split("\t") for line in gold.read_text(encoding="utf-8").splitlines()]
    assert (
        label("\n".join("\t".join(row[:13] if blind else row) for row in rows), "out.conll09") == 0
    )
    written = (tmp_path / "out.conll09").read_text(encoding="utf-8").splitlines()
    assert [line.split("\t")[:13] for line in written] == [row[:13] for row in rows]
    score = score_files(gold, tmp_path / "out.conll09")
    assert score.semantic.f1 == metrics(tiny_run)["best_validation_de_semantic_f1"]


def test_finds_predicates_and_can_keep_to_verbs(tmp_path, label):
    def predicates(*options):
        request = '{"words": ["Die", "Entscheidung", "kam"], "predicates": [0]}'
        assert label(request, "out.jsonl", *options) == 0
        return [frame.predicate for frame in next(read_corpus(tmp_path / "out.jsonl")).frames]

    assert predicates() == [0]
    assert predicates("--find-predicates") == [1, 2]
    assert predicates("--find-predicates", "--verbs-only") == [2]


def test_raw_text_keeps_its_place_in_the_file(tmp_path, label):
    assert label("\n" + TEXT, "out.jsonl") == 0
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert first["frames"][0]["sense"] == "schreiben.01"
    assert (second["line"], second["start"], second["text"]) == (2, 34, TEXT[34:-1])


def test_words_stay_text_on_a_page(tmp_path, label):
    assert label(TEXT, "out.html") == 0
    page = (tmp_path / "out.html").read_text()
    assert "schreiben.01" in page
    assert "&lt;" in page
    assert "<b" not in page.replace("<body", "")


def test_from_standard_input_to_the_terminal(tiny_run):
    done = command("clar", "label", tiny_run / "model.tar.gz", "--language", "de", input=TEXT)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Sie schrieb dem Kind einen Brief .\n  schreiben.01  (schrieb)\n")
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("text", "output", "language", "message"),
    [
        (TEXT, "out.jsonl", "fr", "it knows de, en"),
        ('[\n {\n  "words": ["a"]\n }\n]', "out.jsonl", "de", "in.txt:1: expected one whole JSON"),
        ('{"words": ["a"], "id": "\\ud83d"}', "out.jsonl", "de", 'in.txt:1: "id" holds half'),
        (TEXT, "out.pdf", "de", "the extension picks the format"),
        (TEXT, "in.txt", "de", "would replace its own input"),
        ('{"words": ["a"]}\n{"words": ["a"], "language": "fr"}', "out.jsonl", "de", "in.txt:2: "),
        ('{"words": ["a"]}\n{"words": ', "out.jsonl", "de", "in.txt:2: expected one whole JSON"),
    ],
)
def test_a_mistake_leaves_no_output(tmp_path, label, capsys, text, output, language, message):
    assert label(text, output, language=language) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]
    assert (tmp_path / "in.txt").read_text(encoding="utf-8") == text


def test_a_file_that_is_no_archive(label, capsys):
    assert label(TEXT, "out.jsonl", archive=sample_file("de")) == 1
    assert "not a whole, plain model archive" in capsys.readouterr().err


def test_a_run_folder_is_not_written_over(tmp_path, tiny_run, label, capsys):
    run = shutil.copytree(tiny_run, tmp_path / "run")
    assert label(TEXT, "run/vocabulary/de_role_labels.txt", archive=run) == 1
    assert label(TEXT, "out.jsonl", "--to", "conll") == 1
    messages = capsys.readouterr().err
    assert "would replace its own input" in messages
    assert "--to is for standard output" in messages


def test_a_bundle_needs_nothing_else(tmp_path, label, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("CLAR_CACHE", str(home / "cache"))
    data = {name: {"train": shutil.copy(sample_file(name), home / name)} for name in ("en", "de")}
    run = train(experiment(write_stand_in_bert(home / "bert"), data=data), home / "run")
    request = '{"words": ["Sie", "schrieb", "es"], "predicates": [1]}'
    assert label(request, "before.jsonl", archive=run / "model.tar.gz") == 0
    assert (
        main(["bundle", str(run / "model.tar.gz"), "--output", str(tmp_path / "all.tar.gz")]) == 0
    )
    shutil.rmtree(home)
    assert label(request, "after.jsonl", archive=tmp_path / "all.tar.gz") == 0
    assert (tmp_path / "after.jsonl").read_text() == (tmp_path / "before.jsonl").read_text()
