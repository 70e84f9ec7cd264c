import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch, Instance, Token, Vocabulary
from allennlp.data.fields import TextField
from tokenizers import ByteLevelBPETokenizer
from transformers import (
    AutoModel,
    AutoTokenizer,
    DistilBertConfig,
    RobertaConfig,
    RobertaTokenizerFast,
)

from clar_allennlp.corpus import read_corpus
from clar_allennlp.data.word_pieces import WordPieceIndexer
from clar_allennlp.modules.transformer_embedder import TransformerWordEmbedder
from clar_allennlp.modules.word_encoder import WordEncoder
from tests.stand_ins import sample_file, write_stand_in_bert
from tests.training import experiment, train

WORDS = ["the", "xqz", "book"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def encoded(monkeypatch):
    """The lengths of the sentences that reach the transformer."""
    seen, forward = [], WordEncoder.forward

    def recording(encoder, piece_ids, piece_counts):
        seen.extend((piece_counts > 0).sum(1).tolist())
        return forward(encoder, piece_ids, piece_counts)

    monkeypatch.setattr(WordEncoder, "forward", recording)
    return seen


def embed(folder, *sentences, training=False, **options):
    indexers = {"pieces": WordPieceIndexer(folder)}
    batch = Batch(Instance({"text": TextField([*map(Token, s)], indexers)}) for s in sentences)
    batch.index_instances(Vocabulary())
    embedder = TransformerWordEmbedder(folder, **options).train(training)
    return embedder(**batch.as_tensor_dict()["text"]["pieces"])


def by_transformers(folder, words, layer):
    tokenizer = AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
    inputs = tokenizer(words, is_split_into_words=True, return_tensors="pt")
    model = AutoModel.from_pretrained(folder)
    states = model(inputs["input_ids"], output_hidden_states=True).hidden_states[layer][0]
    owners = torch.tensor([-1 if word is None else word for word in inputs.word_ids()])
    return torch.stack([states[owners == word].mean(0) for word in range(len(words))])


def assert_close(actual, expected):
    torch.testing.assert_close(actual, expected, atol=3e-3, rtol=0)  # half precision


def stand_in_roberta(folder, _):
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(
        ["the book"] * 2, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    )
    pieces.save_model(str(folder))
    RobertaTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    return RobertaConfig(vocab_size=300, num_hidden_layers=3, max_position_embeddings=34, **sizes)


def stand_in_distilbert(folder, bert):
    tokenizer = AutoTokenizer.from_pretrained(bert)
    tokenizer.save_pretrained(folder)
    return DistilBertConfig(vocab_size=len(tokenizer), n_layers=3, dim=16, n_heads=2, hidden_dim=16)


@pytest.mark.parametrize(("layers", "layer"), [(None, 2), (1, 1), (3, 3)])
def test_a_word_is_the_mean_of_its_pieces_in_the_chosen_layer(tiny_bert, layers, layer):
    vectors = embed(tiny_bert, ["a"] * 9, WORDS, layers=layers)
    assert_close(vectors[1, :3], by_transformers(tiny_bert, WORDS, layer))


@pytest.mark.parametrize("make_config", [stand_in_roberta, stand_in_distilbert])
def test_other_encoder_families(tmp_path, tiny_bert, make_config):
    AutoModel.from_config(make_config(tmp_path, tiny_bert)).save_pretrained(tmp_path)
    vectors = embed(str(tmp_path), WORDS, WORDS * 200)
    assert_close(vectors[0, :3], by_transformers(tmp_path, WORDS, 2))
    assert vectors[1].abs().sum(-1).all()


def test_a_dropped_word_keeps_its_place(tiny_bert):
    expected = by_transformers(tiny_bert, ["the", "[UNK]", "[UNK]", "book"], 2)
    assert_close(embed(tiny_bert, ["the", "\u200b", "", "book"])[0], expected)


def test_a_long_sentence_takes_each_word_from_the_window_that_centres_it(tiny_bert):
    words = [chr(ord("a") + i * i % 26) for i in range(124)]  # three windows of 62 pieces
    windows = [by_transformers(tiny_bert, words[start : start + 62], 2) for start in (0, 31, 62)]
    expected = torch.cat([windows[0][:46], windows[1][15:46], windows[2][15:]])
    assert_close(embed(tiny_bert, words)[0], expected)


def test_a_later_run_encodes_only_new_sentences(tiny_bert, encoded):
    first = embed(tiny_bert, WORDS, WORDS, training=True)
    later = embed(tiny_bert, WORDS, ["new"], training=True)
    assert encoded == [3, 1]
    assert torch.equal(first[0], later[0])


def test_a_sentence_gets_the_same_vectors_in_any_batch_and_without_the_cache(tiny_bert):
    for training in (False, True):
        alone = embed(tiny_bert, WORDS, training=training, cache=False)
        among_others = embed(tiny_bert, ["a"] * 9, WORDS, ["b"] * 5, training=training)
        assert torch.equal(alone[0], among_others[1, :3])


def test_validation_gets_full_precision_for_a_sentence_that_was_trained_on(tiny_bert):
    embedder = TransformerWordEmbedder(tiny_bert)
    for for_training in (True, False):
        embedder.fill_cache([WORDS], torch.device("cpu"), for_training)
    ids = {
        name: torch.tensor([row]) for name, row in WordPieceIndexer(tiny_bert).split(WORDS).items()
    }
    assert torch.equal(embedder.eval()(**ids), embed(tiny_bert, WORDS))


def test_a_run_encodes_each_sentence_once_and_shortest_first(tiny_bert, tmp_path, monkeypatch):
    calls, encode = [], WordEncoder.encode

    def recording(encoder, sentences, *arguments):
        calls.append(sentences)
        return encode(encoder, sentences, *arguments)

    monkeypatch.setattr(WordEncoder, "encode", recording)
    data = {"de": {"train": sample_file("de")}}
    train(
        experiment(tiny_bert, data=data, method="monolingual", epochs=1, batch_size=64),
        tmp_path / "run",
    )
    lengths = [len(sentence.ids) for call in calls for sentence in call]
    assert lengths == sorted(lengths)
    assert len(lengths) == len({tuple(s.words) for s in read_corpus(sample_file("de"))})


def test_the_cache_serves_nothing_stale(tmp_path):
    folder = write_stand_in_bert(tmp_path / "bert")
    embed(folder, WORDS, training=True)
    assert_close(
        embed(folder, WORDS, training=True, layers=1)[0], by_transformers(folder, WORDS, 1)
    )
    write_stand_in_bert(tmp_path / "bert", seed=1)
    assert_close(embed(folder, WORDS, training=True)[0], by_transformers(folder, WORDS, 2))
    # The same pieces, grouped into other words.
    embed(folder, ["a.", "b"], training=True)
    assert_close(
        embed(folder, ["a", ".b"], training=True)[0], by_transformers(folder, ["a", ".b"], 2)
    )


def test_prediction_leaves_no_trace_on_disk(tiny_bert, cache):
    embed(tiny_bert, WORDS)
    assert not cache.exists()


def test_a_checkpoint_holds_only_a_digest_and_refuses_other_weights(tmp_path, tiny_bert):
    state = TransformerWordEmbedder(tiny_bert).state_dict()
    assert list(state) == ["digest"]
    with pytest.raises(ConfigurationError, match="not those that this model was trained on"):
        TransformerWordEmbedder(write_stand_in_bert(tmp_path / "other", seed=1)).load_state_dict(
            state
        )


def test_padding_saved_with_a_tokenizer_pads_no_word(tmp_path, tiny_bert):
    tokenizer = AutoTokenizer.from_pretrained(tiny_bert)
    tokenizer.backend_tokenizer.enable_padding(length=16)
    tokenizer.backend_tokenizer.enable_truncation(2)
    tokenizer.save_pretrained(tmp_path)
    assert WordPieceIndexer(str(tmp_path)).split(["the", "xqz"])["piece_counts"] == [1, 3]
