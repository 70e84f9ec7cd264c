import shutil
from dataclasses import replace

import pytest
from allennlp.models.archival import archive_model

from clar_allennlp.alignment.projection import project_frames
from clar_allennlp.clar.record import Record
from clar_allennlp.cli.main import main
from clar_allennlp.corpus import read_corpus
from tests.alignment.pairs import DECIDE, GIVE, UNLINKED, links, write_pairs
from tests.training import experiment, metrics, train


def bare(pair, **changes):
    return pair._replace(target=replace(pair.target, frames=[], annotated=False, **changes))


def roles(sentence):
    return {f.predicate: {a.head: a.role for a in f.arguments} for f in sentence.frames}


@pytest.mark.parametrize("changes", [{}, {"heads": None, "pos": None}], ids=["tree", "words"])
def test_roles_follow_the_links(changes):
    projected = project_frames(bare(GIVE, **changes))
    assert roles(projected) == {6: {0: "ARG0", 3: "ARG2", 5: "ARG1"}}
    assert projected.frames[0].sense == "gave.01"


def test_the_tree_finds_a_head_that_has_no_link():
    pair = GIVE._replace(links=links("0-0 1-6 2-2 5-4"))
    assert roles(project_frames(pair)) == {6: {0: "ARG0", 3: "ARG2", 5: "ARG1"}}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [({}, [6]), ({"heads": None}, [6]), ({"pos": None}, [6]), ({"heads": None, "pos": None}, [])],
)
def test_an_auxiliary_that_shares_the_link_gets_no_frame(changes, expected):
    pair = GIVE._replace(links=[*GIVE.links, (1, 1)])
    assert [*roles(project_frames(bare(pair, **changes)))] == expected


def test_without_a_tree_a_role_needs_one_word_of_its_own():
    pair = bare(GIVE, heads=None)
    assert 3 in roles(project_frames(pair._replace(links=[*GIVE.links, (3, 2)])))[6]
    tied = links("0-0 1-6 3-2 3-3 5-5")
    assert roles(project_frames(pair._replace(links=tied))) == {6: {0: "ARG0", 5: "ARG1"}}


def test_a_frame_with_gaps_is_dropped():
    pair = GIVE._replace(links=links("0-0 1-6"))
    assert roles(project_frames(pair)) == {}
    assert roles(project_frames(pair, min_confidence=0.3)) == {6: {0: "ARG0"}}


def test_a_doubtful_source_role_is_dropped():
    [frame] = GIVE.source.frames
    arguments = [replace(a, score=s) for a, s in zip(frame.arguments, [0.9, 0.4, 0.8], strict=True)]
    source = replace(GIVE.source, frames=[replace(frame, arguments=arguments)])
    [projected] = project_frames(GIVE._replace(source=source)).frames
    assert [(a.role, a.score) for a in projected.arguments] == [("ARG0", 0.9), ("ARG1", 0.8)]


def test_a_noun_gives_no_frame_to_a_verb():
    assert roles(project_frames(DECIDE)) == {3: {2: "ARG0", 4: "ARG1"}}


def test_the_file_trains_like_any_other(tmp_path, tiny_bert):
    files = write_pairs(tmp_path, [bare(GIVE), bare(UNLINKED), bare(DECIDE)])
    output = tmp_path / "projected.conll09"
    assert main(["project", *files, "--output", str(output)]) == 0
    assert [sentence.words[0] for sentence in read_corpus(output)] == ["Ann", "dass"]
    data = {"de": {"train": output, "dev": output}}
    config = experiment(
        tiny_bert, data=data, method="monolingual", batches_per_epoch=40, learning_rate=0.02
    )
    assert metrics(train(config, tmp_path / "run"))["best_validation_de_argument_f1"] > 0.5


def test_target_labels_come_from_the_pairs_and_senses_from_the_model(tmp_path, tiny_run):
    (tmp_path / "en").write_text("She wrote the child a letter .\n")
    (tmp_path / "de").write_text("Sie schrieb dem Kind einen Brief .\n")
    (tmp_path / "links").write_text("0-0 1-1 2-2 3-3 4-4 5-5\n")
    files = [str(tmp_path / name) for name in ("en", "de", "links", "out.conll09")]
    arguments = ["project", *files[:2], "--links", files[2], "--output", files[3]]
    arguments += ["--archive", str(tmp_path / "paired.tar.gz"), "--target-labels", "--languages"]
    run = shutil.copytree(tiny_run, tmp_path / "run")
    record = Record.read(run)
    pairs = [("ARG0", "A0", 0.1), ("ARG1", "A1", 0.2), ("ARG0", "ZEIT", 0.3)]
    pairs.append(("ARG1", "ART", 0.0))  # closest of all, but on the word of one example
    for label, votes in ("A1", 90), ("ART", 1):
        record.links[0]["evidence"][label] = {"given": False, "answers": {"ARG1": votes}}
    first, *rest = (dict(zip(("source", "target", "cost"), p, strict=True)) for p in pairs)
    record.links[0] |= {"pairs": rest, "outdone": [first]}  # A0 went to another source
    record.write(run)
    archive_model(run, archive_path=tmp_path / "paired.tar.gz")
    assert main([*arguments, "en", "de"]) == 0
    [sentence] = read_corpus(files[3])
    assert roles(sentence) == {1: {0: "A0", 5: "A1"}}
    assert sentence.frames[0].sense == "schreiben.01"
    assert main([*arguments, "en", "en"]) == 1


def test_nothing_to_project_leaves_no_file(tmp_path, capsys):
    output = tmp_path / "out.conll09"
    assert main(["project", *write_pairs(tmp_path, [UNLINKED]), "--output", str(output)]) == 1
    assert "no role could be projected" in capsys.readouterr().err
    assert not output.exists()
