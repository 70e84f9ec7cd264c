import gzip

import pytest

from clar_allennlp.corpus import read_corpus, write_corpus
from tests.shared_data import SHARED_DATA, needs_shared_data

pytestmark = needs_shared_data
FORMATS = SHARED_DATA / "formats"


def counts(sentences):
    frames = [frame for sentence in sentences for frame in sentence.frames]
    return len(sentences), len(frames), sum(len(frame.arguments) for frame in frames)


@pytest.mark.parametrize(
    ("name", "expected", "unannotated"),
    [
        ("formats/CoNLL2009-ST-English-trial.txt", (18, 101, 206), 0),
        ("formats/CoNLL2009-ST-German-trial.txt", (400, 188, 369), 0),
        ("formats/CoNLL2009-ST-Spanish-trial.txt", (50, 190, 406), 0),
        ("formats/czech-task-page-example.conll", (2, 22, 30), 0),
        ("formats/en_ewt-up-dev.conllu.gz", (2002, 4977, 9662), 28),
        ("formats/de-up-dev.conllu.gz", (799, 1180, 2844), 0),
        ("formats/zh-up-dev.conllu.gz", (500, 1257, 2681), 0),
        ("formats/fipb-ud-dev.conllu.gz", (716, 1589, 4136), 0),
        ("formats/pl_trontonotes-gold.conllup.gz", (100, 240, 516), 0),
        ("corpora/es/dev.conll09.gz", (1668, 5400, 11792), 0),
        ("parallel/pud.zh.conllu.gz", (500, 0, 0), 500),
    ],
)
def test_counts(name, expected, unannotated):
    sentences = list(read_corpus(SHARED_DATA / name))
    assert counts(sentences) == expected
    assert sum(not sentence.annotated for sentence in sentences) == unannotated


def test_up2_counts():
    sentences = list(
        read_corpus(FORMATS / "de_gsd-up-dev.conllup.gz", words=FORMATS / "de_gsd-ud-dev.conllu.gz")
    )
    assert counts(sentences) == (799, 1137, 2718)


@pytest.mark.parametrize("language", ["English", "German", "Spanish"])
def test_conll2009_comes_back_byte_for_byte(language, tmp_path):
    source = FORMATS / f"CoNLL2009-ST-{language}-trial.txt"
    write_corpus(read_corpus(source), tmp_path / "out.conll09.gz")
    assert gzip.decompress((tmp_path / "out.conll09.gz").read_bytes()) == source.read_bytes()


@pytest.mark.parametrize(
    "name", ["formats/fipb-ud-dev", "formats/de_gsd-ud-dev", "parallel/pud.es"]
)
def test_conllu_comes_back_byte_for_byte(name, tmp_path):
    source = SHARED_DATA / f"{name}.conllu.gz"
    write_corpus(read_corpus(source), tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_bytes() == gzip.decompress(source.read_bytes())
