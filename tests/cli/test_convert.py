import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest

from clar_allennlp.cli.main import main
from clar_allennlp.corpus import read_corpus
from tests.corpus.samples import CONLL2009, CONLLU, UP2, WORDS

CLAR = [sys.executable, "-m", "clar_allennlp.cli"]
ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.conll09").write_text(CONLL2009, encoding="utf-8")
    Path("windows.txt").write_text(CONLL2009, encoding="cp1252")
    Path("ud.conllu").write_text(CONLLU, encoding="utf-8")
    Path("up.conllup").write_text(UP2, encoding="utf-8")


def test_through_json_lines_and_back_loses_no_column():
    assert main(["convert", "windows.txt", "out.jsonl.gz", "--encoding", "cp1252"]) == 0
    assert main(["convert", "out.jsonl.gz", "out.conll09"]) == 0
    assert Path("out.conll09").read_bytes() == CONLL2009.encode()


def test_to_names_the_format_whatever_the_extension(capsys):
    assert main(["convert", "in.conll09", "out.conllu", "--to", "up1"]) == 0
    assert "\twollen.01\tV\t_\n" in Path("out.conllu").read_text(encoding="utf-8")
    assert main(["convert", "ud.conllu", "-", "--to", "conllu"]) == 0
    assert capsys.readouterr().out == CONLLU


def test_up2_with_its_words():
    assert main(["convert", "up.conllup", "out.conll09", "--words", "ud.conllu"]) == 0
    assert [sentence.words for sentence in read_corpus("out.conll09")] == WORDS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent out.conll09", "absent: No such file"),
        (". out.conll09", ".: Is a directory"),
        ("in.conll09 out.xlsx", "must be one of .conll09"),
        ("in.conll09 ./in.conll09", "replace its own input"),
        ("up.conllup ud.conllu --words ud.conllu", "replace its own input"),
        ("windows.txt out.conll09", "windows.txt:3: the text is not valid utf-8"),
    ],
)
def test_a_mistake_is_one_line_and_changes_no_file(capsys, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["convert", *arguments.split()]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_pipeline_works_and_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *CLAR[1:], "convert", "-", "-"]
    packed = gzip.compress(CONLL2009.encode())
    ascii_only = {**os.environ, "PYTHONIOENCODING": "ascii"}
    result = subprocess.run(command, input=packed, capture_output=True, cwd=ROOT, env=ascii_only)
    assert result.stdout == CONLL2009.encode()
    imported = {line.split()[-1] for line in result.stderr.decode().splitlines()}
    assert "xopen" in imported
    assert not imported & {"torch", "allennlp", "numpy"}


def test_a_closed_pipe_gives_no_traceback(tmp_path):
    Path("long").write_text(CONLL2009 * 1000, encoding="utf-8")
    command = [*CLAR, "convert", tmp_path / "long", "-"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=ROOT
    ) as clar:
        clar.stdout.close()
        assert clar.stderr.read() == b"clar convert: error: the output was closed before the end\n"
    assert clar.returncode == 141
