"""
The example tagger's XPOS accuracy with and without CLAR, in several settings, at equal steps.

    python benchmarks/tagger.py ../shared/data/formats/de_gsd-ud-dev.conllu.gz [SEED...]

Each run is scored once, after its last epoch, on the sentences that neither task trained on.
"""

import json
import logging
import sys
import tempfile
from collections import defaultdict
from functools import cache
from itertools import product
from pathlib import Path
from statistics import fmean, stdev

import _jsonnet
import torch
import transformers
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import import_module_and_submodules, prepare_environment
from allennlp.data import TokenIndexer
from allennlp.modules import TokenEmbedder
from tabulate import tabulate

import clar_allennlp.plugin  # noqa: F401
from clar_allennlp.clar.fitted_start import FittedStart
from clar_allennlp.clar.starts import HeadStart

CONFIG = Path(__file__).parents[1] / "training_configs" / "examples" / "tagger.jsonnet"
MBERT, MBERT_LAYERS, MBERT_WIDTH = "google-bert/bert-base-multilingual-cased", 4, 768


@cache
def mbert():
    model = transformers.AutoModel.from_pretrained(MBERT, num_hidden_layers=MBERT_LAYERS)
    return transformers.AutoTokenizer.from_pretrained(MBERT), model.eval()


@cache
@torch.no_grad()
def first_piece_vectors(words):
    tokenizer, model = mbert()
    pieces = tokenizer(list(words), is_split_into_words=True, return_tensors="pt")
    return model(**pieces)[0][0][[pieces.word_to_tokens(i).start for i in range(len(words))]]


@TokenIndexer.register("frozen_vectors")
class VectorIndexer(TokenIndexer):
    """Indexes words by their mBERT vectors, so that all runs share one pass of the encoder."""

    def count_vocab_items(self, token, counter):
        pass

    def tokens_to_indices(self, tokens, vocabulary):
        vectors = first_piece_vectors(tuple(token.text for token in tokens))
        return {"vectors": vectors, "mask": torch.ones(len(tokens), dtype=torch.bool)}

    def as_padded_tensor_dict(self, tokens, padding_lengths):
        return {
            key: torch.cat(
                [rows, rows.new_zeros(padding_lengths[key] - len(rows), *rows.shape[1:])]
            )
            for key, rows in tokens.items()
        }


@TokenEmbedder.register("frozen_vectors")
class VectorEmbedder(TokenEmbedder):
    def get_output_dim(self):
        return MBERT_WIDTH

    def forward(self, vectors, mask):
        return vectors


@HeadStart.register("fitted_without_source")
class FittedWithoutSource(FittedStart):
    """Shows what the fit gives by itself: its prior is 0, whatever the pairs are."""

    def prior(self, pairings, trainer):
        return torch.zeros_like(pairings[0].target.rows())


def with_embedder(config, indexer, embedder, encoder):
    for split in "dataset_reader", "validation_dataset_reader":
        for reader in config[split]["readers"].values():
            reader["token_indexers"] = {"words": indexer}
    del config["vocabulary"]
    backbone = {"embedder": {"token_embedders": {"words": embedder}}, "encoder": encoder}
    config["model"]["backbone"] |= backbone | {"dropout": 0}


def words_only(config):
    encoder = config["model"]["backbone"]["encoder"] | {"input_size": 64}
    with_embedder(config, "single_id", {"type": "embedding", "embedding_dim": 64}, encoder)


def frozen_mbert(config):
    encoder = {"type": "pass_through", "input_dim": MBERT_WIDTH}
    with_embedder(config, "frozen_vectors", "frozen_vectors", encoder)
    for head in config["model"]["heads"].values():
        head["input_dim"] = MBERT_WIDTH


SETTINGS = {  # epochs, learning rate, and a change to the example
    "the example": (8, 0.005, None),
    "a fifth of the rate": (8, 0.001, None),
    "15 epochs": (15, 0.005, None),
    "frozen mBERT": (10, 0.01, frozen_mbert),
    "words only": (10, 0.01, words_only),
}
ROWS_TIED = {
    "matcher": {"type": "behaviour", "keep": "all", "targets_per_source": 100, "max_cost": 0.72},
    "start": "paired_rows",
    "transform": "identity",
}
METHODS = {  # each gives the callbacks, from the example's own
    "no CLAR": lambda own: [],
    "rows tied": lambda own: [{key: own[key] for key in ("type", "source", "targets")} | ROWS_TIED],
    "the block": lambda own: [own],
    "its fit alone": lambda own: [own | {"start": "fitted_without_source", "weight": 0}],
}


def accuracies(file, setting, method, seed):
    """Trains one tagger, and returns its accuracy on all words and on commas, in percent."""
    epochs, learning_rate, change = SETTINGS[setting]
    arguments = {"file": file, "epochs": epochs, "learning_rate": learning_rate, "seed": seed}
    codes = {name: json.dumps(value) for name, value in arguments.items()}
    config = json.loads(_jsonnet.evaluate_file(str(CONFIG), tla_codes=codes))
    if change:
        change(config)
    callbacks = METHODS[method](config["trainer"]["callbacks"][0])
    config["trainer"] |= {"callbacks": callbacks, "checkpointer": None}
    params = Params(config)
    prepare_environment(params)
    with tempfile.TemporaryDirectory() as folder:
        trainer = TrainModel.from_params(params, serialization_dir=folder, local_rank=0).trainer
        held_out, trainer._validation_data_loader = trainer._validation_data_loader, None
        trainer.train()
    model, gold, answers = trainer.model.eval(), [], []
    with torch.no_grad():
        for batch in held_out:
            outputs = model(**batch)
            gold.append(batch["tags"][outputs["encoded_text_mask"]])
            answers.append(outputs["xpos_logits"].argmax(-1)[outputs["encoded_text_mask"]])
    gold, answers = torch.cat(gold), torch.cat(answers)
    right = 100.0 * (gold == answers)
    comma = model.vocab.get_token_to_index_vocabulary("xpos_tags").get("$,", -1)
    return right.mean().item(), right[gold == comma].mean().item()


def summary(runs):
    words, commas = zip(*runs, strict=True)
    spread = f" ± {stdev(words):.1f}" if len(words) > 1 else ""
    return f"{fmean(words):.1f}{spread} ({fmean(commas):.0f})"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    import_module_and_submodules("training_configs.examples.tagger_parts")
    file, *seeds = sys.argv[1:]
    runs = defaultdict(list)
    for seed, setting, method in product(map(int, seeds or [1, 2, 3]), SETTINGS, METHODS):
        runs[setting, method].append(accuracies(file, setting, method, seed))
        print(
            f"seed {seed}, {setting}, {method}: {summary(runs[setting, method][-1:])}", flush=True
        )
    rows = [[name, *(summary(runs[name, method]) for method in METHODS)] for name in SETTINGS]
    print(tabulate(rows, ["accuracy ± sd (on commas)", *METHODS], "github"))
