"""Small random stand-ins for pretrained encoders and vectors, in the real formats."""

import random
import string
from pathlib import Path

import torch
from transformers import BertConfig, BertModel, BertTokenizerFast

from clar_allennlp.corpus import Argument, Frame, Sentence, read_corpus, write_corpus

CONFIGS = Path(__file__).parents[1] / "training_configs"


def sample_file(language, split="train"):
    return CONFIGS / "sample" / language / f"{split}.conll09"


def sample_words(*languages):
    files = [sample_file(language) for language in languages]
    return sorted({word for file in files for s in read_corpus(file) for word in s.words})


def write_drills(folder):
    """The sentences that tests ask about, repeated so that even a tiny model is sure of them."""

    def letter(text, sense, roles):
        frame = Frame(1, sense, [*map(Argument, roles, [0, 3, 5])])
        return Sentence(text.split(), [frame], heads=[1, -1, 3, 1, 5, 1, 1])

    frames = [Frame(1, "Entscheidung.01"), Frame(2, "kommen.01")]
    decision = Sentence(["Die", "Entscheidung", "kam"], frames, pos=["DET", "NOUN", "VERB"])
    gave = Frame(2, "geben.01", [*map(Argument, ["A0", "A2", "A1"], [1, 4, 6])])
    words = ["Die", "Lehrerin", "gab", "dem", "Kind", "ein", "Buch", "."]
    corpora = {
        "en": [letter("She wrote the child a letter .", "write.01", ["ARG0", "ARG2", "ARG1"])],
        "de": [
            letter("Sie schrieb dem Kind einen Brief .", "schreiben.01", ["A0", "A2", "A1"]),
            decision,
            Sentence(words, [gave], heads=[1, 2, -1, 4, 2, 6, 2, 2]),
        ],
    }
    for language, corpus in corpora.items():
        write_corpus(corpus * 24, folder / f"{language}.conll09")
    return {language: folder / f"{language}.conll09" for language in corpora}


def write_stand_in_bert(folder, seed=0, width=32):
    folder.mkdir(exist_ok=True)
    letters = string.ascii_letters + string.digits + "äöüßÄÖÜ"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sample_words("en", "de"), *letters]
    pieces = list(dict.fromkeys([*pieces, *(f"##{letter}" for letter in letters)]))
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    BertTokenizerFast.from_pretrained(folder, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(seed)
    sizes = {"hidden_size": width, "num_attention_heads": 2, "intermediate_size": 32}
    config = BertConfig(
        vocab_size=len(pieces), num_hidden_layers=3, max_position_embeddings=66, **sizes
    )
    model = BertModel(config)
    # So that a vector tells more of the word than of its position.
    model.embeddings.position_embeddings.weight.data *= 0.2
    model.save_pretrained(folder)
    return str(folder)


def write_stand_in_vectors(path, words, width=8):
    """Returns each word's vector."""
    generator = random.Random(str(words))
    vectors = {word: [generator.randrange(-64, 64) / 64 for _ in range(width)] for word in words}
    rows = [f"{word} {' '.join(map(str, vector))} \n" for word, vector in vectors.items()]
    path.write_text(f"{len(rows)} {width}\n" + "".join(rows), encoding="utf-8")
    return vectors
