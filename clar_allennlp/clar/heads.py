"""Finds a model's label heads, and counts their labels in the training data."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Optional

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.data import Field, Instance, Vocabulary
from allennlp.data.fields import ListField
from allennlp.models import Model
from allennlp.modules import TimeDistributed
from more_itertools import collapse

from clar_allennlp.compat.distributed import from_every_process


@dataclass
class Head:
    name: str
    layer: torch.nn.Linear
    labels: list[str]
    null: int | None
    counts: Counter[str]  # in the training data of all processes
    is_for: Callable[[Instance], bool]  # does the instance have labels for this head?

    def frequent(self, min_frequency: float) -> list[int]:
        """The labels with more than `min_frequency` of the non-null occurrences."""
        own = {i: self.counts[label] for i, label in enumerate(self.labels) if i != self.null}
        total = sum(own.values())
        frequent = [i for i, count in own.items() if count > min_frequency * total]
        if not frequent:
            raise ConfigurationError(
                f"CLAR has nothing to match: no label of {self.name} has more than "
                f"{min_frequency:.1%} of its {total} occurrences in the training data. "
                "Lower `min_frequency`, or add data."
            )
        return frequent


class HeadLocation(FromParams):
    """
    # Parameters

    module : The path of a `torch.nn.Linear` with a row for each label, as in `named_modules()`.
    namespace : The vocabulary namespace of those labels.
    null_label : The label that means "nothing here", such as `O`. It is never matched.
    task : In a `multitask` model whose heads share a namespace, the task whose labels count.
    name : What logs and reports call the head. By default, the task or the namespace.
    """

    def __init__(
        self,
        module: str,
        namespace: str,
        null_label: Optional[str] = None,
        task: Optional[str] = None,
        name: Optional[str] = None,
    ) -> None:
        self._module = module
        self._namespace = namespace
        self._null_label = null_label
        self._task = task
        self._name = name or task or namespace

    def find(self, model: Model, instances: Iterable[Instance]) -> Head:
        layer = dict(model.named_modules()).get(self._module)
        if isinstance(layer, TimeDistributed):
            layer = layer._module
        if not isinstance(layer, torch.nn.Linear):
            raise head_error(model, f"{self._module!r} is not a linear layer of the model")
        if self._namespace not in model.vocab.get_namespaces():
            raise head_error(model, f"the vocabulary has no namespace {self._namespace!r}")
        names = model.vocab.get_index_to_token_vocabulary(self._namespace)
        labels = [names[index] for index in range(len(names))]
        if len(labels) != layer.out_features:
            raise head_error(
                model,
                f"{self._module!r} has {layer.out_features} outputs, "
                f"but {self._namespace!r} has {len(labels)} labels",
            )
        if self._null_label is not None and self._null_label not in labels:
            raise head_error(model, f"{self._namespace!r} has no label {self._null_label!r}")
        null = None if self._null_label is None else labels.index(self._null_label)
        own: Counter[str] = Counter()
        for instance in instances:
            own.update(self._labels_in(instance, model.vocab))
        counts = sum(from_every_process(own), Counter[str]())
        return Head(
            self._name, layer, labels, null, counts, lambda i: bool(self._labels_in(i, model.vocab))
        )

    def _labels_in(self, instance: Instance, vocab: Vocabulary) -> Counter[str]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        if self._task is None or ("task" in instance and instance["task"].metadata == self._task):
            for field in instance.fields.values():
                _count_field(field, counts, vocab)
        return counts[self._namespace]


def head_error(model: Model, cause: str) -> ConfigurationError:
    """Lists the linear layers that have as many outputs as some namespace has labels."""
    sizes = {
        name: model.vocab.get_vocab_size(name) for name in sorted(model.vocab.get_namespaces())
    }
    lines = []
    for path, layer in model.named_modules():
        if isinstance(layer, torch.nn.Linear):
            fitting = [name for name, size in sizes.items() if size == layer.out_features]
            if fitting:
                lines.append(f"  {path}: width {layer.in_features}, fits {', '.join(fitting)}")
    return ConfigurationError("\n".join([f"CLAR: {cause}. Heads found:", *(lines or ["  none"])]))


def _count_field(field: Field, counts: dict[str, Counter[str]], vocab: Vocabulary) -> None:
    if isinstance(field, ListField):
        for item in field.field_list:
            _count_field(item, counts, vocab)
    elif hasattr(field, "_label_namespace"):
        # AllenNLP's label fields count nothing once they are indexed.
        names = vocab.get_index_to_token_vocabulary(field._label_namespace)
        labels = collapse([field.label if hasattr(field, "label") else field.labels])
        counts[field._label_namespace].update(names.get(label, label) for label in labels)
    elif not hasattr(field, "tokens"):
        field.count_vocab_items(counts)
