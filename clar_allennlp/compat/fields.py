"""Reaches fields, indexers and layers through parts that AllenNLP keeps private."""

from collections import Counter

import torch
from allennlp.data import Field, TokenIndexer, Vocabulary
from allennlp.data.fields import ListField
from allennlp.modules import Embedding, TimeDistributed
from more_itertools import collapse


def unwrapped(layer: torch.nn.Module | None) -> torch.nn.Module | None:
    """Returns the module inside a `TimeDistributed`, and any other layer as it is."""
    return layer._module if isinstance(layer, TimeDistributed) else layer


def keep_own_vocabulary(model: torch.nn.Module) -> None:
    """Stops AllenNLP from fitting an inner model's embeddings to the outer model's vocabulary."""
    for module in model.modules():
        if isinstance(module, Embedding):
            module._vocab_namespace = None


def token_attribute(indexer: TokenIndexer) -> str | None:
    """Returns the attribute of a token that an indexer reads, if it names one."""
    return getattr(indexer, "_feature_name", None)


def count_labels(field: Field, counts: dict[str, Counter[str]], vocab: Vocabulary) -> None:
    """
    Counts a field's labels, whether or not the field has been indexed.

    # Parameters

    field : Any field. Text is not counted.
    counts : Gets the labels, by namespace. It must make a counter for a namespace that it lacks.
    vocab : Names the labels that a field holds as numbers.
    """
    if isinstance(field, ListField):
        for item in field.field_list:
            count_labels(item, counts, vocab)
    elif hasattr(field, "_label_namespace"):
        # AllenNLP's label fields count nothing once they are indexed.
        names = vocab.get_index_to_token_vocabulary(field._label_namespace)
        labels = collapse([field.label if hasattr(field, "label") else field.labels])
        counts[field._label_namespace].update(names.get(label, label) for label in labels)
    elif not hasattr(field, "tokens"):
        field.count_vocab_items(counts)
