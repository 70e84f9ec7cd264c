"""Runs the manual's snippets, with a tiny model in place of the demo's."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import _jsonnet
import pytest

from clar_allennlp.cli.main import main
from clar_allennlp.inference.word_linker import DEFAULT_ENCODER
from clar_allennlp.sweep.plan import read_sweep
from tests.corpus.samples import CONLLU, UP1, UP2
from tests.manual import ROOT, run_commands, snippets
from tests.stand_ins import sample_file

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", ["README.md", "docs/configs.md"])
def test_the_example_config(page):
    config = json.loads(_jsonnet.evaluate_snippet(str(ROOT / "my"), snippets(page, "jsonnet")[0]))
    assert set(config["train_data_path"]) == {"en", "fi"}


@pytest.fixture
def after_the_demo(tmp_path, tiny_run, tiny_bert, monkeypatch):
    """The working folder of a reader, with tiny stand-ins for the demo's model and for mBERT."""
    shutil.copytree(tiny_run, tmp_path / "runs" / "demo")
    monkeypatch.chdir(tmp_path)
    assert main(["init", "."]) == 0
    shutil.copytree(tiny_bert, DEFAULT_ENCODER)  # a folder of that name comes before the hub
    for name in "gold", "system", "blind":
        shutil.copy(sample_file("de", "dev"), f"{name}.conll09")
    Path("de-up-dev.conllu").write_text(UP1, encoding="utf-8")
    Path("de_gsd-up-dev.conllup").write_text(UP2, encoding="utf-8")
    Path("de_gsd-ud-dev.conllu").write_text(CONLLU, encoding="utf-8")


@pytest.mark.parametrize("page", ["data", "prediction", "alignment", "deployment", "report"])
def test_the_commands_of_a_page(after_the_demo, page):
    script = "".join(snippets(f"docs/{page}.md", "sh"))
    assert "clar " in script
    run_commands(script)


@pytest.mark.parametrize(
    ("page", "outcome"),
    [
        ("data", "len([*read_corpus('short.jsonl')]) == 50"),
        ("own-model", "Matcher.by_name('cosine') is CosineMatcher"),
        ("alignment", "len(records) == 50"),
    ],
)
def test_the_python_of_a_page(after_the_demo, page, outcome):
    names = {}
    exec(snippets(f"docs/{page}.md", "python")[0], names)
    assert eval(outcome, names)


def test_every_snippet_of_the_python_page(after_the_demo):
    names = {}
    exec("".join(snippets("docs/python.md", "python")), names)
    assert names["answers"][0]["words"][2] == "gab"
    assert names["scores"].semantic.f1 > 0.3
    assert (names["written"], names["faults"]) == ([Path("out/story.jsonl")], [])
    assert names["adaptation"].source == "en" and Path("de.tar.gz").is_file()
    assert Path("aligned.jsonl").stat().st_size and Path("projected.conll09").stat().st_size
    assert [frame["predicate"].text for frame in names["doc"]._.frames] == ["gab"]
    assert [verb["verb"] for verb in names["verbs"]] == ["wrote"]


def test_the_steps_of_alignment_from_python(after_the_demo):
    names = {}
    exec(snippets("docs/alignment.md", "python")[1], names)
    assert len(names["records"]) == 50


def test_the_example_sweep(after_the_demo):
    Path("my.sweep.jsonnet").write_text(snippets("docs/sweeps.md", "jsonnet")[0])
    assert len(read_sweep("my.sweep.jsonnet").runs) == 3 * 2 * 3


def test_the_package_and_its_command_start_without_torch():
    code = "import sys, clar_allennlp.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "clar_allennlp.cli.label" in loaded
    assert not {"torch", "allennlp", "spacy", "matplotlib"} & set(loaded)
