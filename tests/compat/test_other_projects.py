"""What having this package installed does, and doesn't do, to a program that never names it."""

import os

from tests.training import command

PROGRAM = """
import json, pathlib, sys, tarfile, warnings
from allennlp.commands import train
from allennlp.models.archival import archive_model, load_archive

with warnings.catch_warnings(record=True) as seen:
    warnings.warn_explicit("old", FutureWarning, "auth.py", 1, module="google.auth")
assert seen, "google's warnings are hidden"

run = pathlib.Path("theirs")
for name in "vocabulary", "clar":
    (run / name).mkdir(parents=True)
(run / "config.json").write_text(json.dumps({"dataset_reader": {"type": "unknown"}}))
(run / "best.th").touch()
(run / "link").symlink_to("best.th")
theirs = archive_model(run, include_in_archive=["link"])
assert "clar" not in tarfile.open(theirs).getnames()

def error_of(archive):
    try:
        load_archive(archive)
    except Exception as error:
        return str(error)

assert "unknown not in acceptable choices" in error_of(theirs), "their link was refused"
assert "clar_allennlp.plugin" not in sys.modules

with tarfile.open("ours.tar.gz", "w:gz") as archive:
    archive.add(run / "link", "link")
    archive.add(pathlib.Path(sys.argv[1], "config.json"), "config.json")
assert "no plain file" in error_of("ours.tar.gz")
print(type(load_archive(pathlib.Path(sys.argv[1], "model.tar.gz")).model).__name__)
"""

WITHOUT_A_HOME = """
import sys
from allennlp.models.archival import load_archive
from clar_allennlp.cli.main import main

load_archive(sys.argv[1])
sys.exit(main(["label", sys.argv[1], "--language", "de"]))
"""


def test_the_guards_wait_for_one_of_this_packages_archives(tmp_path, tiny_run):
    done = command("python", "-c", PROGRAM, tiny_run, cwd=tmp_path)
    assert done.stdout == "PolyglotSrl\n", done.stderr


def test_an_archive_loads_where_home_cannot_be_written(tmp_path, tiny_run):
    (tmp_path / "file").touch()  # nothing can be made under it, even by root
    places = ("CLAR_CACHE", "XDG_", "ALLENNLP_", "HF_HOME")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(places)}
    environment["HOME"] = str(tmp_path / "file" / "home")
    options = {"cwd": tmp_path, "env": environment, "input": "Sie schrieb dem Kind einen Brief."}
    done = command("python", "-c", WITHOUT_A_HOME, tiny_run / "model.tar.gz", **options)
    assert "schreiben.01" in done.stdout, done.stderr
