"""What all commands share: the install's second step, limits under a memory cap, the cache."""

import gzip
import re
import resource

import numpy
import pytest

from clar_allennlp.cli.main import main
from clar_allennlp.data.feature_cache import FeatureCache
from tests.training import command

ROW = "{}\tw" + "\t_" * 10 + "\t{}\n"
WITHOUT_ALLENNLP = """
import sys
sys.modules["allennlp"] = sys.modules["allennlp_models"] = None
from clar_allennlp.cli.main import main
sys.exit(main())
"""


def test_a_skipped_second_step_is_spelt_out(tmp_path):
    step = "/bin/python -m pip install --no-deps allennlp==2.10.1 allennlp-models==2.10.1\n"
    for arguments, code in (["init", tmp_path], 0), (["label", "model.tar.gz"], 1):
        done = command("python", "-c", WITHOUT_ALLENNLP, *arguments)
        assert done.returncode == code
        assert step in done.stderr
        assert "Traceback" not in done.stderr


@pytest.mark.parametrize("name", ["convert", "align"])
@pytest.mark.parametrize(
    ("start", "endless", "message"),
    [
        ("", "x" * 2**20, ":1: the line has more than 1,000,000 characters"),
        (
            "".join(ROW.format(n, "_") for n in range(1, 5_002)),
            ROW.format(2, "_") * 2**15,
            "more than (5,000 words|20,000,000 characters)",
        ),
        ("".join(ROW.format(n, "Y") for n in range(1, 1_002)), "", "more than 1,000 predicates"),
    ],
    ids=["line", "words", "predicates"],
)
def test_limits_hold_under_a_memory_cap(tmp_path, name, start, endless, message):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)

    # A gigabyte once unpacked.
    (tmp_path / "in").write_bytes(
        gzip.compress(start.encode()) + gzip.compress(endless.encode()) * 1_000
    )
    (tmp_path / "links").write_text("0-0")
    others = ["out.jsonl"] if name == "convert" else ["in", "--links", "links"]
    done = command("clar", name, "in", *others, cwd=tmp_path, preexec_fn=cap)
    assert done.returncode == 1
    assert re.search(message, done.stderr), done.stderr


def test_the_cache_is_shown_and_cleared(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CLAR_CACHE", str(tmp_path))
    FeatureCache("encoder").put({b"key": numpy.zeros(1_000_000)})
    (tmp_path / "mine.sqlite").write_text("precious")
    assert main(["cache"]) == main(["cache", "--clear"]) == 0
    assert capsys.readouterr().out.splitlines()[::3] == [f"{tmp_path}: 2 MB", f"{tmp_path}: 0 MB"]
    assert [path.name for path in tmp_path.iterdir()] == ["mine.sqlite"]
