import gzip
import os
import stat

import pytest

from clar_allennlp.corpus import (
    Argument,
    Frame,
    Sentence,
    read_corpus,
    sentence_to_json,
    write_corpus,
)
from clar_allennlp.files import UserError, atomic_output
from tests.corpus.samples import BLIND, CONLL2009, CONLLU, UP1


@pytest.mark.parametrize(
    "text",
    [CONLL2009, BLIND, CONLL2009.replace("\tY\t", "\t_\t"), CONLL2009.replace("A1", "PAT|ACT")],
    ids=["usual", "blind", "no-fillpred", "several-roles"],
)
def test_conll2009_comes_back_byte_for_byte(read, tmp_path, text):
    assert write_corpus(read(text), tmp_path / "out.conll09") == 2
    assert (tmp_path / "out.conll09").read_bytes() == text.encode()


def test_labelling_a_blind_file_adds_its_columns(read, tmp_path):
    sentence = read(BLIND)[1]
    sentence.frames = [Frame(2, "sleep.01", [Argument("A0", 0)]), Frame(1, "want.01")]
    write_corpus([sentence], tmp_path / "out.txt")
    rows = (tmp_path / "out.txt").read_text(encoding="utf-8").strip().split("\n")
    assert [row.split("\t")[12:] for row in rows] == [
        ["_", "_", "_", "A0"],
        ["Y", "want.01", "_", "_"],
        ["Y", "sleep.01", "_", "_"],
    ]


def test_plain_conllu_stays_plain(read, tmp_path):
    write_corpus(read(CONLLU), tmp_path / "out.conllu")
    assert list(read_corpus(tmp_path / "out.conllu")) == read(CONLLU)


@pytest.mark.parametrize("name", ["a.conllu.gz", "a.jsonl.bz2", "a.conll.xz", "A.CONLL09.ZST"])
def test_an_extension_may_add_compression(read, tmp_path, name):
    write_corpus(read(UP1), tmp_path / name)
    assert not (tmp_path / name).read_bytes().startswith((b"1", b"{"))
    assert list(read_corpus(tmp_path / name)) == read(UP1)


def test_json_has_the_predictors_shape():
    frame = Frame(1, "go.01", [Argument("A0", 0, span=(0, 0), score=0.5)], score=1, sense_score=0.7)
    arguments = [{"role": "A0", "head": 0, "span": [0, 0], "score": 0.5}]
    assert sentence_to_json(Sentence(["I", "go"], [frame])) == {
        "words": ["I", "go"],
        "frames": [
            {
                "predicate": 1,
                "sense": "go.01",
                "score": 1,
                "sense_score": 0.7,
                "arguments": arguments,
            }
        ],
    }


@pytest.mark.parametrize(
    ("sentence", "name", "cause"),
    [
        (Sentence(["a"]), "out.csv", r"\.conll09, .*\.jsonl"),
        (Sentence(["a"]), "out.gz", r"\.conll09, .*\.jsonl"),
        (Sentence(["a\tb"]), "out.conll09", "sentence 1: .* tab"),
        (Sentence([""]), "out.conllu", "empty"),
        (Sentence(["a"], [Frame(0)]), "out.conllup", "without a sense"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, sentence, name, cause):
    with pytest.raises(UserError, match=cause):
        write_corpus([sentence], tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_output(path) as file:
        file.write("new")
        file.flush()
        assert path.read_text() == "old"
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_permissions_are_those_of_any_new_file_or_of_the_old_one(tmp_path):
    (tmp_path / "plain").touch()
    (tmp_path / "old").touch(mode=0o600)
    for name in ("new", "old"):
        with atomic_output(tmp_path / name) as file:
            file.write("text")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "plain").stat().st_mode
    assert stat.S_IMODE((tmp_path / "old").stat().st_mode) == 0o600


def test_an_input_is_not_replaced_under_another_name(tmp_path):
    (tmp_path / "in").write_text("data")
    (tmp_path / "link").symlink_to("in")
    output = atomic_output(tmp_path / "link", inputs=[None, tmp_path / "in"])
    with pytest.raises(UserError, match="its own input"), output:
        pass
    assert (tmp_path / "in").read_text() == "data"


def test_bytes_are_not_compressed_again(tmp_path):
    with atomic_output(tmp_path / "new" / "model.tar.gz", "wb") as file:
        file.write(gzip.compress(b"data"))
    assert gzip.decompress((tmp_path / "new" / "model.tar.gz").read_bytes()) == b"data"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        with atomic_output(tmp_path / "pipe") as file:
            file.write("text")
        assert pipe.read() == "text"
