"""The functions `align` and `project`, as a program calls them."""

import gc
import json

import pytest

from clar_allennlp.bitext.aligning import align
from clar_allennlp.bitext.projecting import project
from clar_allennlp.corpus import read_corpus
from clar_allennlp.files import UserError
from clar_allennlp.inference.labeller import Labeller
from tests.alignment.pairs import DECIDE, GIVE, UNLINKED, predicate_pairs, write_pairs


@pytest.fixture
def files(tmp_path):
    source, target, _, links = write_pairs(tmp_path, [GIVE, UNLINKED, DECIDE])
    return {"source": source, "target": target, "links": links}


def test_an_alignment_needs_no_output_file(files, tmp_path, capsys):
    before, thresholds = set(tmp_path.iterdir()), gc.get_threshold()
    aligned = align(**files)
    assert [*map(predicate_pairs, aligned)] == [[(1, 6)], [], [(1, 2), (2, 3)]]
    assert (len(aligned), aligned.summary["pairs"], aligned.summary["untranslated"]) == (3, 3, 0)
    assert aligned.table.sources == ["ARG0", "ARG1", "ARG2", "V"]
    assert [pair.links for pair, _ in aligned.with_sentences()] == [GIVE.links, [], DECIDE.links]
    assert (set(tmp_path.iterdir()), gc.get_threshold()) == (before, thresholds)
    assert capsys.readouterr().out == ""


def test_the_records_are_those_of_the_file(files, tmp_path):
    aligned = align(**files, output=tmp_path / "out.jsonl", tune=True)
    lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
    assert list(aligned) == list(aligned) == [*map(json.loads, lines)]


def test_a_given_model_is_not_changed(files):
    first = align(**files, alpha=0.4)
    assert list(align(**files, model=first.model)) == list(first)
    assert align(**files, model=first.model, alpha=0).summary["alpha"] == 0
    assert first.model.alpha == 0.4


def test_a_projection_is_returned_and_written(files, tmp_path):
    projected = project(**files)
    assert [sentence.words[0] for sentence in projected] == ["Ann", "dass"]
    assert (len(projected), projected.summary["sentences"]) == (2, 3)
    project(**files, output=tmp_path / "out.jsonl")
    senses = [
        [frame.sense for sentence in sentences for frame in sentence.frames]
        for sentences in (projected, read_corpus(tmp_path / "out.jsonl"))
    ]
    assert senses == [["gave.01", "surprised.01"]] * 2


def test_a_loaded_labeller_serves_as_the_archive(tmp_path, tiny_run):
    (tmp_path / "de").write_text("Sie schrieb dem Kind einen Brief .\nDie Entscheidung kam\n")
    both, options = [tmp_path / "de"] * 2, {"languages": ["de", "de"], "verbs_only": True}
    labeller = Labeller.load(tiny_run)
    for function in align, project:
        by_path = list(function(*both, archive=tiny_run, **options))
        assert list(function(*both, archive=labeller, **options)) == by_path != []
    assert not labeller.verbs_only


def test_one_label_set_for_both_sides(tmp_path, tiny_run):
    (tmp_path / "text").write_text("She wrote the child a letter .\n")
    options = {"archive": tiny_run, "languages": ["en", "fr"], "labels": "en", "device": "cpu"}
    table = align(tmp_path / "text", tmp_path / "text", **options).table
    assert table.sources == table.targets == ["ARG0", "ARG1", "ARG2", "V"]


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (align, {"tune": True, "overlap_only": True}, "exclude each other"),
        (align, {"languages": "en"}, "both files"),
        (align, {"encoder": "any"}, "does not go with --links"),
        (align, {"links_base": 2}, "0 or 1"),
        (project, {"mismatches": "drop"}, "one of refuse, skip, keep"),
        (project, {"min_confidence": 50}, "not from 0 to 1"),
        (project, {"source": "missing", "output": "out.docx"}, "the extension picks the format"),
    ],
)
def test_mistakes_in_the_keywords(files, function, options, message):
    with pytest.raises(UserError, match=message):
        function(**files | options)
