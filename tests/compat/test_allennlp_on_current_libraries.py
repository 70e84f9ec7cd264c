import subprocess
import sys

import pytest
import torch
from allennlp.common import Params
from allennlp.data import Batch, Instance, Token, Vocabulary
from allennlp.data.fields import TextField
from allennlp.data.token_indexers import (
    PretrainedTransformerIndexer,
    PretrainedTransformerMismatchedIndexer,
)
from allennlp.data.tokenizers import PretrainedTransformerTokenizer
from allennlp.modules.token_embedders import (
    PretrainedTransformerEmbedder,
    PretrainedTransformerMismatchedEmbedder,
)
from allennlp.training.optimizers import Optimizer


def embed(tokens, indexer, embedder):
    batch = Batch([Instance({"text": TextField(tokens, {"bert": indexer})})])
    batch.index_instances(Vocabulary())
    return embedder(**batch.as_tensor_dict()["text"]["bert"])


def test_a_process_without_allennlp_imports_no_library():
    code = "import sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "clar_allennlp.compat.import_hook" in loaded
    assert not loaded & {"torch", "transformers", "allennlp", "clar_allennlp.compat.patches"}


def test_the_hub_names_that_allennlp_imports(monkeypatch):
    from allennlp.common.push_to_hf import HfFolder, Repository

    monkeypatch.setenv("HF_TOKEN", "stand-in")
    assert HfFolder.get_token() == "stand-in"
    with pytest.raises(RuntimeError, match="hf upload"):
        Repository("folder")


def test_huggingface_adamw_takes_a_step():
    weight = torch.nn.Parameter(torch.ones(1))
    params = Params({"type": "huggingface_adamw", "lr": 0.1})
    optimizer = Optimizer.from_params(params, model_parameters=[("weight", weight)])
    weight.sum().backward()
    optimizer.step()
    assert weight.item() == pytest.approx(0.9, abs=1e-4)


@pytest.mark.parametrize("special", [True, False])
def test_pretrained_transformer_components(tiny_bert, special):
    tokens = PretrainedTransformerTokenizer(tiny_bert, add_special_tokens=special).tokenize(
        "the xq"
    )
    assert [t.text for t in tokens] == ["[CLS]"] * special + ["the", "x", "##q"] + [
        "[SEP]"
    ] * special
    parts = PretrainedTransformerIndexer(tiny_bert), PretrainedTransformerEmbedder(tiny_bert)
    assert embed(tokens, *parts).shape == (1, len(tokens), 32)


def test_mismatched_components_fold_long_input(tiny_bert):
    indexer = PretrainedTransformerMismatchedIndexer(tiny_bert, max_length=16)
    embedder = PretrainedTransformerMismatchedEmbedder(tiny_bert, max_length=16)
    assert embed([Token("xqz")] * 30, indexer, embedder).shape == (1, 30, 32)


def test_the_srl_reader_of_allennlp_models_splits_words(tiny_bert):
    from allennlp_models.structured_prediction import SrlReader

    reader = SrlReader(bert_model_name=tiny_bert)
    instance = reader.text_to_instance([Token("the"), Token("xq")], [0, 1])
    assert [token.text for token in instance["tokens"]] == ["[CLS]", "the", "x", "##q", "[SEP]"]
