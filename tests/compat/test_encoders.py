"""Stand-ins for each family of tokenizers and encoders, and a stand-in for the hub."""

import json
import os
import shutil
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import torch
import transformers
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModel, AutoTokenizer

from clar_allennlp.compat.encoders import load_encoder, load_tokenizer
from clar_allennlp.data.word_pieces import WordPieceIndexer
from clar_allennlp.files import UserError
from tests.training import command

TEXT = "the teacher didn't give 12 Bücher to a well-known child"
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
current = pytest.mark.skipif(transformers.__version__ < "5", reason="needs transformers 5")


def byte_level(split_first=False):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    if split_first:
        split = pre_tokenizers.Split(Regex(r" ?\w+| ?[^\w\s]+"), "isolated")
        to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([split, to_bytes])
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    return tokenizer, trainers.BpeTrainer(special_tokens=SPECIAL, initial_alphabet=alphabet)


def unigram():
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer, trainers.UnigramTrainer(special_tokens=SPECIAL, unk_token="<unk>")


def marked_spaces():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.Replace(" ", "▁")
    tokenizer.pre_tokenizer = pre_tokenizers.Split("▁", "merged_with_next")
    return tokenizer, trainers.BpeTrainer(special_tokens=SPECIAL)


def word_piece():
    tokenizer = Tokenizer(models.WordPiece(unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer, trainers.WordPieceTrainer(special_tokens=SPECIAL, vocab_size=60)


@pytest.mark.parametrize(
    ("make", "class_name"),
    [
        pytest.param(word_piece, "PreTrainedTokenizerFast", id="bert"),
        pytest.param(unigram, "XLMRobertaTokenizerFast", id="xlm-r"),
        pytest.param(byte_level, "RobertaTokenizerFast", id="roberta"),
        pytest.param(byte_level, "PreTrainedTokenizerFast", id="modernbert"),
        pytest.param(
            lambda: byte_level(True), "PreTrainedTokenizerFast", id="llama", marks=current
        ),
        pytest.param(marked_spaces, "PreTrainedTokenizerFast", id="gemma", marks=current),
    ],
)
def test_a_word_has_the_pieces_that_it_has_in_running_text(tmp_path, make, class_name):
    original, trainer = make()
    original.train_from_iterator([f"a {TEXT}"] * 3, trainer)
    original.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": class_name}))
    expected = original.encode(f"a {TEXT}").ids[len(original.encode("a").ids) :]
    load_tokenizer(str(tmp_path)).save_pretrained(tmp_path / "bundled")
    for folder in tmp_path, tmp_path / "bundled":
        alone = Tokenizer.from_str(load_tokenizer(str(folder)).backend_tokenizer.to_str())
        options = {"is_pretokenized": True, "add_special_tokens": False}
        assert [i for word in TEXT.split() for i in alone.encode([word], **options).ids] == expected


def test_a_model_of_the_first_release_keeps_the_pieces_that_it_was_trained_on(tmp_path, tiny_run):
    original, trainer = byte_level()
    original.train_from_iterator([f"a {TEXT}"] * 3, trainer)
    transformers.PreTrainedTokenizerFast(tokenizer_object=original).save_pretrained(tmp_path)
    released = Path(__file__).parents[1] / "stored" / "killed_run"
    for run, text in (released, "teacher"), (tiny_run, " teacher"):
        pieces = WordPieceIndexer(str(tmp_path), str(run)).split(["teacher"])["piece_ids"]
        assert pieces == original.encode(text).ids


@pytest.mark.parametrize(
    "name", ["google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base"]
)
def test_the_default_encoders_tokenizers_are_left_as_they_are(name):
    from huggingface_hub import try_to_load_from_cache

    file = try_to_load_from_cache(name, "tokenizer.json")
    if not isinstance(file, str):
        pytest.skip(f"{name} is not in the hub's cache")
    plain = AutoTokenizer.from_pretrained(Path(file).parent, add_prefix_space=True)
    assert load_tokenizer(name).backend_tokenizer.to_str() == plain.backend_tokenizer.to_str()


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        pytest.param("modernbert", {"pad_token_id": 0}, marks=current),
        ("longformer", {"attention_window": [4, 4, 8]}),
    ],
)
def test_lists_for_each_layer_are_cut_with_the_layers(tmp_path, kind, options):
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    config = AutoConfig.for_model(kind, vocab_size=9, num_hidden_layers=3, **sizes, **options)
    AutoModel.from_config(config).save_pretrained(tmp_path)
    cut = load_encoder(str(tmp_path), None)
    cut.save_pretrained(tmp_path / "bundled")
    again = load_encoder(str(tmp_path / "bundled"), None)
    assert again.config.num_hidden_layers == 2
    ids = torch.tensor([[2, 3, 4, 5]])
    torch.testing.assert_close(again(ids)[0], cut(ids)[0])


@pytest.mark.parametrize("kind", ["mt5", "xlnet"])
def test_an_unsupported_model_is_refused_by_name(tmp_path, kind):
    AutoConfig.for_model(kind).save_pretrained(tmp_path)
    with pytest.raises(UserError, match=f"type {kind}, which is not supported"):
        load_encoder(str(tmp_path), None)


@pytest.fixture
def hub(tmp_path, tiny_bert):
    """Serves the tiny BERT as `new/bert`, to which `old/bert` redirects. Yields the requests."""
    served, requests = shutil.copytree(tiny_bert, tmp_path / "served"), []
    (served / "flax_model.msgpack").write_text("not needed")

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            file = served / Path(self.path).name
            body = file.read_bytes() if file.exists() else b""
            headers = {"ETag": sha256(body).hexdigest(), "X-Repo-Commit": "1" * 40}
            if self.path.startswith("/old/"):
                status, body, headers = 307, b"", {"Location": self.path.replace("old", "new", 1)}
            elif self.path.startswith("/api/models/"):
                files = [{"rfilename": each.name} for each in served.iterdir()]
                status, body = 200, json.dumps({"id": "new/bert", "siblings": files}).encode()
            elif file.exists():
                status = 200
            else:
                status = 404
            self.send_response(status)
            for header in {**headers, "Content-Length": len(body)}.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def using_hub(address, home):
    """Gives the environment of a process that asks only this hub, and has an empty cache."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "HUGGING"))}
    caches = dict.fromkeys(("HF_HOME", "ALLENNLP_CACHE_ROOT"), str(home))
    return environment | caches | {"HF_ENDPOINT": address, "no_proxy": "*"}


@current
def test_an_archive_on_the_hub_labels_and_a_missing_one_is_named(tmp_path, hub, tiny_run):
    shutil.copy(tiny_run / "model.tar.gz", tmp_path / "served")
    options = {"input": "Sie schrieb dem Kind einen Brief.", "env": using_hub(hub[0], tmp_path)}
    found, missing = (
        command("clar", "label", f"hf://new/bert/{name}.tar.gz", "--language", "de", **options)
        for name in ("model", "other")
    )
    assert "schreiben.01" in found.stdout, found.stderr
    assert missing.stderr.startswith("clar label: error: hf://new/bert/other.tar.gz: can't be")


def test_only_needed_files_are_fetched_and_a_cached_encoder_costs_no_request(tmp_path, hub):
    address, requests = hub
    environment = using_hub(address, tmp_path / "home")

    def fetch(weights):
        code = "import sys; from clar_allennlp.compat.hub import encoder_folder; "
        code += f"print(encoder_folder('old/bert', {weights})); "
        code += "assert not {'torch', 'transformers'} & sys.modules.keys()"
        requests.clear()
        output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
        return Path(output.strip())

    first = {file.name for file in fetch(False).iterdir()} - {"special_tokens_map.json"}
    assert first == {"config.json", "tokenizer.json", "tokenizer_config.json"}
    folder = fetch(True)
    later = {file.name for file in folder.iterdir()} - first - {"special_tokens_map.json"}
    assert later in ({"model.safetensors"}, {"pytorch_model.bin"})
    assert (fetch(True), requests) == (folder, [])
    assert load_encoder(str(folder), None).config.num_hidden_layers == 2
