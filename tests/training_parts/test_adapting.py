"""`clar adapt`, with the sample's German under other names as a new language."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import clar_allennlp as clar
from clar_allennlp.cli.main import main
from clar_allennlp.files import UserError
from clar_allennlp.training.adapting_run import AdaptingRun
from tests.stand_ins import sample_file
from tests.training import callback, experiment, train

OWN = {"A0": "DOER", "A1": "THING"}


def write_own(path, sentences, split="train"):
    corpus = list(clar.read_corpus(sample_file("de", split)))[:sentences]
    for sentence in corpus:
        sentence.predicted_pos = [tag.lower() for tag in sentence.predicted_pos]  # its own tags
        for frame in sentence.frames:
            frame.arguments = [replace(a, role=OWN.get(a.role, "OTHER")) for a in frame.arguments]
    clar.write_corpus(corpus, path)
    return str(path)


def answers(archive, language, text="de"):
    return clar.load(archive).label(clar.read_corpus(sample_file(text, "dev")), language)


@pytest.fixture(scope="module", autouse=True)
def _brief_runs():
    build = AdaptingRun._experiment

    def brief(run, corpus):
        config = build(run, corpus)
        callback(config, "schedule").update(batch_factor=0.3)
        return config

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(AdaptingRun, "_experiment", brief)
        yield


@pytest.fixture(scope="module")
def adapted(tmp_path_factory, tiny_run):
    folder = tmp_path_factory.mktemp("adapted")
    files = {"dev": write_own(folder / "dev.conll09", 50, "dev"), "treebank": sample_file("de")}
    own, output = write_own(folder / "own.conll09", 40), folder / "xx.tar.gz"
    return output, clar.adapt(tiny_run, own, language="xx", output=output, labels="de", **files)


def test_the_new_language_gets_its_own_roles_and_the_score_is_its_archives(adapted):
    archive, result = adapted
    assert {"DOER": "A0", "THING": "A1"}.items() <= result.pairs.items()
    dev, labelled = archive.with_name("dev.conll09"), archive.with_name("labelled.jsonl")
    clar.write_corpus(clar.load(archive).label(clar.read_corpus(dev), "xx"), labelled)
    assert clar.score(dev, labelled).arguments == result.score.arguments
    assert 0.3 < result.interval[0] < result.score.arguments.f1 < result.interval[1]


def test_adapting_again_changes_no_other_language(tmp_path, tiny_run, adapted):
    more, (first, _) = write_own(tmp_path / "more.conll09", 60), adapted
    clar.adapt(first, more, language="yy", output=tmp_path / "second.tar.gz")
    clar.adapt(tmp_path / "second.tar.gz", more, language="yy", output=tmp_path / "third.tar.gz")
    third = tmp_path / "third.tar.gz"
    assert clar.load(third).languages == ["de", "en", "xx", "yy"]
    assert answers(third, "en", "en") == answers(tiny_run, "en", "en")
    assert answers(third, "xx") == answers(first, "xx")
    assert projected_roles(third, tmp_path) == projected_roles(first, tmp_path)


def projected_roles(archive, folder, languages=("de", "xx")):
    """Projects the German sample onto itself, in the roles of the second language."""
    text, links = sample_file("de", "dev"), folder / "links"
    sizes = [len(sentence.words) for sentence in clar.read_corpus(text)]
    links.write_text("".join(" ".join(f"{i}-{i}" for i in range(n)) + "\n" for n in sizes))
    options = {"links": links, "archive": archive, "languages": languages, "target_labels": True}
    sentences = clar.project(text, text, **options)
    return [a.role for s in sentences for frame in s.frames for a in frame.arguments]


def test_projection_takes_the_pairs_of_an_adapted_archive_and_of_its_export(tmp_path, adapted):
    archive, _ = adapted
    roles = projected_roles(archive, tmp_path)
    assert {"DOER", "THING"} <= set(roles) <= {"DOER", "THING", "OTHER"}
    assert main(["export", str(archive), "--output", str(tmp_path / "export")]) == 0
    assert projected_roles(tmp_path / "export", tmp_path) == roles
    with pytest.raises(UserError, match="paired no labels from xx to de.*clar adapt"):
        projected_roles(archive, tmp_path, ("xx", "de"))


def test_the_command_prints_pairs_and_cross_validated_roles(tmp_path, tiny_run, capsys):
    (tmp_path / "pairs.csv").write_text("RARE,ARG2\n")
    files = [str(tiny_run), write_own(tmp_path / "own.conllu", 20), "--language", "xx"]
    options = ["--output", str(tmp_path / "xx.tar.gz"), "--pairs", str(tmp_path / "pairs.csv")]
    assert main(["adapt", *files, *options, "--labels", "en", "--folds", "2"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["RARE", "ARG2"] in rows
    assert any(row[:5] == ["Argument", "F1", "over", "2", "folds,"] for row in rows)
    own = clar.read_corpus(files[1])
    doers = sum(a.role == "DOER" for s in own for f in s.frames for a in f.arguments)
    assert [row[-1] for row in rows if row[:1] == ["DOER"]][-1] == str(doers)  # each scored once


def test_any_name_of_a_language_finds_its_labels(adapted):
    labeller = clar.load(adapted[0])
    records = [labeller.label([["Sie", "schrieb"]], name)[0] for name in ("de", "deu", "DE_gsd")]
    assert [record["frames"][0]["sense"] for record in records] == ["schreiben.01"] * 3


def test_the_same_from_a_config(tmp_path, tiny_run, tiny_bert):
    data = {"xx": {"train": write_own(tmp_path / "own.conll09", 20)}}
    config = experiment(tiny_bert, data=data, source="de", target="xx", start_from=tiny_run)
    config["model"]["predicate_finder"] = {"width": 128}
    run = train(config, tmp_path / "run")
    assert answers(run, "de") == answers(tiny_run, "de")


def test_a_released_archive_can_be_adapted(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parents[1] / "stored", tmp_path / "stored"))
    own = write_own("own.conll09", 20)
    clar.adapt("fast.tar.gz", own, language="xx", output="xx.tar.gz")
    assert answers("xx.tar.gz", "de") == answers("fast.tar.gz", "de")
    with pytest.raises(UserError, match="no language can be added"):
        clar.adapt("paper.tar.gz", own, language="xx", output="yy.tar.gz")
    assert not Path("yy.tar.gz").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "de", "folds": 2}, "was trained on de, so --folds"),
        ({"labels": "fi"}, "--labels must be one of de, en"),
        ({"folds": 30}, "too few sentences"),
        ({"pairs": {"DOER": "AGENT"}}, "AGENT"),
        ({"output": "own.conll09"}, "must end in .tar.gz"),
    ],
)
def test_mistakes_are_named(tmp_path, tiny_run, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    options = {"language": "xx", "output": "xx.tar.gz"} | options
    with pytest.raises(UserError, match=message):
        clar.adapt(tiny_run, write_own("own.conll09", 20), **options)
    assert [path.name for path in tmp_path.iterdir()] == ["own.conll09"]
