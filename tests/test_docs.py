"""Runs the manual's snippets, with a tiny model in place of the demo's."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import _jsonnet
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def snippets(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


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


def test_three_lines_of_python(tmp_path, tiny_run, monkeypatch):
    shutil.copytree(tiny_run, tmp_path / "runs" / "demo")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(snippets("docs/prediction.md", "python")[0], names)
    assert names["answers"][0]["words"][2] == "gab"


def test_the_package_and_its_command_start_without_torch():
    code = "import sys, clar_allennlp.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "clar_allennlp.cli.label" in loaded
    assert not {"torch", "allennlp", "spacy", "matplotlib"} & set(loaded)
