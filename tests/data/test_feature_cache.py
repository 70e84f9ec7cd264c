import random

import numpy
import pytest

from clar_allennlp.cli.main import main
from clar_allennlp.data.feature_cache import FeatureCache

ENTRIES = {FeatureCache.key([i], [1]): numpy.arange(i, i + 700, dtype="f2") for i in range(20)}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def hits(cache):
    """The number of entries that are served. Each of them must be right."""
    found = {key: vectors for key in ENTRIES if (vectors := cache.get(key)) is not None}
    assert all(numpy.array_equal(vectors, ENTRIES[key]) for key, vectors in found.items())
    return len(found)


@pytest.mark.parametrize("seed", range(30))
def test_damage_is_a_miss_and_the_cache_fills_again(seed):
    cache, generator = FeatureCache("encoder"), random.Random(seed)
    cache.put(ENTRIES)
    content = bytearray(cache.path.read_bytes())
    # The header and the table's definition are in the first 4,096 bytes.
    start = generator.choice([0, 4000, generator.randrange(len(content))])
    content[start:] = generator.randbytes(90) + content[start + 90 :] if seed % 3 else b""
    cache.path.write_bytes(content)
    damaged = FeatureCache("encoder")
    hits(damaged)
    damaged.put(ENTRIES)
    assert hits(FeatureCache("encoder")) == len(ENTRIES)


def test_a_folder_that_cannot_be_written_caches_nothing(folder, caplog):
    folder.write_text("a file is in the way")
    cache = FeatureCache("encoder")
    cache.put(ENTRIES)
    assert hits(cache) == 0
    assert caplog.text.count("without the feature cache") == 1


def test_clearing_keeps_other_files(folder):
    FeatureCache("encoder").put(ENTRIES)
    (folder / "mine.sqlite").write_text("")
    assert main(["cache", "--clear"]) == 0
    assert [file.name for file in folder.iterdir()] == ["mine.sqlite"]
