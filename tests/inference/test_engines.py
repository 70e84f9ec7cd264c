"""ONNX Runtime gives torch's answers, and whatever it can't run is left to torch."""

from dataclasses import replace

import numpy
import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from clar_allennlp.corpus import read_corpus, write_corpus
from clar_allennlp.inference.exports.encoder import export_encoder
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.loading import load_engine, load_word_vectors
from clar_allennlp.inference.onnx_engine import OnnxEngine
from clar_allennlp.inference.onnx_vectors import OnnxWordVectors
from clar_allennlp.inference.torch_engine import TorchEngine, TorchWordVectors
from clar_allennlp.modules.predicate_finder import PredicateFinder
from clar_allennlp.modules.word_encoder import WordEncoder
from tests.stand_ins import sample_file
from tests.training import Code, experiment, train

GOLD = list(read_corpus(sample_file("de", "dev")))
WORDS = [sentence.words for sentence in GOLD]
LONG = [word for words in WORDS for word in words][:150]  # several of the encoder's windows


def split_off_scores(value, scores):
    """Returns the JSON value without its probabilities, which are added to `scores`."""
    if isinstance(value, float):
        return scores.append(value)
    if isinstance(value, dict):
        return {key: split_off_scores(part, scores) for key, part in value.items()}
    return [split_off_scores(part, scores) for part in value] if isinstance(value, list) else value


def assert_agrees_with_torch(run, sentences, language="de", **options):
    engines = load_engine(run, "cpu"), TorchEngine.load(run, "cpu")
    assert isinstance(engines[0], OnnxEngine)
    answers = [Labeller(engine, **options).label(sentences, language) for engine in engines]
    scores, torch_scores = [], []
    assert split_off_scores(answers[0], scores) == split_off_scores(answers[1], torch_scores)
    assert scores == pytest.approx(torch_scores, abs=0.002)
    assert len(scores) > 2


@pytest.mark.parametrize(
    ("sentences", "options"),
    [
        ([*WORDS, LONG, ["Ja"]], {}),
        ([LONG], {"labels": "en", "verbs_only": True}),
        ([*GOLD, *WORDS[:3]], {}),
        (GOLD, {"ignore_trees": True}),
    ],
    ids=["words", "one long sentence", "trees", "ignored trees"],
)
def test_the_engines_agree(tiny_run, sentences, options):
    assert_agrees_with_torch(tiny_run, sentences, **options)


def test_the_engines_agree_on_a_targets_own_relations_without_parents(tiny_bert, tmp_path):
    def with_own_relations(sentence):
        names = [f"x{name}" for name in sentence.relations]
        columns = {"heads": None, "relations": names}
        return replace(sentence, **columns, **{f"predicted_{k}": v for k, v in columns.items()})

    files = {language: tmp_path / f"{language}.jsonl" for language in ("en", "de")}
    for language, file in files.items():
        write_corpus(map(with_own_relations, read_corpus(sample_file(language))), file)
    data = {language: {"train": file} for language, file in files.items()}
    run = train(experiment(tiny_bert, data=data, learning_rate=0.03), tmp_path / "run")
    assert_agrees_with_torch(run, [*map(with_own_relations, GOLD[:9])])


def test_the_engines_agree_on_a_fine_tuned_encoder(tiny_bert, tmp_path):
    embedder = Code(f"clar.bert('{tiny_bert}', fine_tune=true, learning_rate=0.01)")
    run = train(experiment(embedder=embedder, method="monolingual", epochs=1), tmp_path / "run")
    assert_agrees_with_torch(run, GOLD[:6])
    assert load_engine(run, "cpu").word_vectors is None


@pytest.mark.parametrize("fast", [False, True])
def test_neither_threads_nor_neighbours_change_a_sentences_vectors(tiny_run, monkeypatch, fast):
    sentences = [LONG[:length] for length in range(1, 30)] + WORDS
    vectors = load_engine(tiny_run, "cpu", fast).word_vectors
    alone = [vectors([words])[0] for words in sentences]
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    together = load_engine(tiny_run, "cpu", fast).word_vectors(sentences)
    assert all(map(numpy.array_equal, alone, together))


def test_8_bits_stay_close_despite_huge_features(tiny_bert, tmp_path):
    model = AutoModel.from_pretrained(tiny_bert)
    with torch.no_grad():
        model.embeddings.LayerNorm.bias[5] = 300  # which the first layer's products ignore
        for name, weight in model.encoder.named_parameters():
            if weight.dim() == 2:
                weight.normal_(0, 0.2, generator=torch.Generator().manual_seed(len(name)))
        attention = model.encoder.layer[0].attention
        for layer in attention.self.query, attention.self.key, attention.self.value:
            layer.weight[:, 5] *= 0.001
        attention.output.dense.bias[5] = -300
    model.save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny_bert).save_pretrained(tmp_path)

    (tmp_path / "export").mkdir()
    export_encoder(WordEncoder(str(tmp_path)), tmp_path / "export")
    exact, rough = (
        numpy.concatenate(OnnxWordVectors(tmp_path / "export", fast)(WORDS))
        for fast in (False, True)
    )
    error = numpy.linalg.norm(rough - exact) / numpy.linalg.norm(exact - exact.mean(0))
    assert 0 < error < 0.06


@pytest.mark.parametrize("kind", ["xlm-roberta", "distilbert", "albert", "electra"])
def test_word_vectors_agree_in_other_families(tiny_bert, tmp_path, kind):
    tokenizer = AutoTokenizer.from_pretrained(tiny_bert)
    tokenizer.save_pretrained(tmp_path)
    sizes = {"hidden_size": 24, "num_attention_heads": 2, "max_position_embeddings": 40}
    widths = {"intermediate_size": 16, "hidden_dim": 16, "embedding_size": 8}
    config = AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), num_hidden_layers=2, pad_token_id=0, **sizes, **widths
    )
    config.tokenizer_class = "BertTokenizer"
    AutoModel.from_config(config).save_pretrained(tmp_path)
    vectors = load_word_vectors(str(tmp_path), 2, "cpu")
    assert isinstance(vectors, OnnxWordVectors)
    sentences = [*WORDS[:5], LONG, ["the", "[PAD]", "book"]]
    expected = TorchWordVectors(WordEncoder(str(tmp_path), 2).requires_grad_(False))(sentences)
    for own, torch_own in zip(vectors(sentences), expected, strict=True):
        numpy.testing.assert_allclose(own, torch_own, atol=1e-4)


def test_a_graph_that_holds_only_for_the_traced_sizes_is_not_trusted(
    tiny_run, tmp_path, monkeypatch, caplog
):
    def by_length(finder, words):
        return finder.layers(words) * (2 if int(words.size(1)) > 10 else 1)

    monkeypatch.setenv("CLAR_CACHE", str(tmp_path))
    monkeypatch.setattr(PredicateFinder, "forward", by_length)
    assert isinstance(load_engine(tiny_run, "cpu"), TorchEngine)
    assert "`scores.kinds` differs from torch's" in caplog.text
    assert not list(tmp_path.glob("*/model-*"))
