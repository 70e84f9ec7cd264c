"""The configs that need no setting. test_paper.py evaluates the others."""

import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from allennlp.common import Params

from clar_allennlp.corpus import read_corpus
from clar_allennlp.corpus.conllu import format_up1
from clar_allennlp.files.fingerprints import missing_files
from clar_allennlp.inference.labeller import Labeller
from tests.stand_ins import CONFIGS, sample_file
from tests.training import narrow, train

STANDALONE = [
    path
    for path in sorted(CONFIGS.rglob("*.jsonnet"))
    if path.parent.name != "paper" and path.name != "tagger.jsonnet"  # these need the user's data
]


@pytest.mark.parametrize("path", STANDALONE, ids=lambda path: str(path.relative_to(CONFIGS)))
def test_a_config_evaluates_and_finds_its_files(path):
    config = Params.from_file(path).as_dict(quiet=True)
    assert {"train_data_path", "model", "trainer"} <= config.keys()
    assert missing_files(config) == []


@pytest.mark.parametrize("target", ["de", "es", "zh"])
def test_an_open_config_reads_its_language(target):
    data = Params.from_file(CONFIGS / "up" / f"en_{target}.jsonnet")["train_data_path"].params
    assert data.keys() == {"en", target}
    assert data[target][0]["path"].endswith(f"/{target}-up-train.conllu")


def format_english(sentence):
    return format_up1(sentence, 1)


def format_up(sentence):
    """From the English layout to that of the other languages: no DEPS or MISC, but a Y."""
    rows = [line.split("\t") for line in format_english(sentence).splitlines()[2:] if line]
    rows = [[*row[:8], "_" if row[10] == "_" else "Y", *row[10:]] for row in rows]
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves the sample as the proposition banks lay out their files."""
    banks = [("en", "UP_English-EWT/en_ewt", format_english), ("de", "UP_German/de", format_up)]
    for language, stem, layout in banks:
        text = "".join(map(layout, read_corpus(sample_file(language, "dev"))))
        for split in ("train", "dev", "test"):
            path = tmp_path / "site" / f"{stem}-up-{split}.conllu"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("allennlp.common.file_utils.CACHE_DIRECTORY", str(tmp_path / "downloads"))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def test_the_open_banks_train_from_their_urls(server, tiny_bert, tmp_path):
    text = json.dumps(Params.from_file(CONFIGS / "up" / "en_de.jsonnet").as_dict(quiet=True))
    text = re.sub(r'https://[^"]+/UP-1\.0/[0-9a-f]{40}', server, text)
    assert "https://" not in text
    config = json.loads(text.replace("FacebookAI/xlm-roberta-base", tiny_bert))
    narrow(config["model"])
    config["data_loader"]["batches_per_epoch"] = 2
    run = train(config, tmp_path / "run")

    labeller = Labeller.load(run / "model.tar.gz")
    gold = next(sentence for sentence in read_corpus(sample_file("de", "dev")) if sentence.frames)
    frame = gold.frames[0]
    request = {"words": gold.words, "lemmas": gold.lemmas, "predicates": [frame.predicate]}
    assert labeller.label([request], "de")[0]["frames"][0]["sense"] == frame.sense
    assert labeller.languages == ["de", "en"]
