"""Finds a model's label heads, and counts their labels in the training data."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Optional

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Vocabulary
from allennlp.models import Model
from allennlp.training import GradientDescentTrainer
from torch.utils.hooks import RemovableHandle

from clar_allennlp.compat.distributed import from_every_process
from clar_allennlp.compat.fields import count_labels, unwrapped


@dataclass(eq=False)
class Head:
    """
    A model's classifier for one set of labels, and what the training data has of those labels.

    # Parameters

    name : What logs and reports call the head.
    layer : The last layer. Its weight is (labels, width), with a row for each label.
    labels : The label of each row.
    null : The row of the label that means "nothing here", if there is one.
    counts : How often each label occurs in the training data of all processes.
    is_for : Says whether a training instance has labels for this head.
    has_data : False if the run has no data for it, so that `counts` only says 1 for each label.
    """

    name: str
    layer: torch.nn.Linear
    labels: list[str]
    null: int | None
    counts: Counter[str]
    is_for: Callable[[Instance], bool]
    has_data: bool = True

    def count(self, row: int) -> int:
        """Says how often the label of a row occurs in the training data."""
        return self.counts[self.labels[row]]

    def in_use(self) -> list[int]:
        """Lists the rows of the labels that occur in the training data, but for the null label."""
        return [row for row in range(len(self.labels)) if row != self.null and self.count(row)]

    def frequent(self, min_frequency: float) -> list[int]:
        """
        Lists the rows of the labels that have more than the share `min_frequency` of the non-null
        occurrences. It is an error if there is none.
        """
        total = sum(map(self.count, self.in_use()))
        frequent = [row for row in self.in_use() if self.count(row) > min_frequency * total]
        if not frequent:
            raise ConfigurationError(
                f"CLAR has nothing to match: no label of {self.name} has more than "
                f"{min_frequency:.1%} of its {total} occurrences in the training data. "
                "Lower `min_frequency`, or add data."
            )
        return frequent

    def rows(self) -> torch.Tensor:
        """Copies the weights, with the bias or 0 as a last column, in shape (labels, width + 1)."""
        weight, bias = self.layer.weight, self.layer.bias
        bias = weight.new_zeros(len(weight)) if bias is None else bias
        return torch.column_stack([weight, bias]).detach()

    @torch.no_grad()
    def set_rows(self, rows: torch.Tensor) -> None:
        """Overwrites the weights and the bias with a tensor in the layout of `rows()`."""
        self.layer.weight.copy_(rows[:, :-1])
        if self.layer.bias is not None:
            self.layer.bias.copy_(rows[:, -1])

    def mute(self) -> RemovableHandle:
        """Lets the head's loss teach neither the head nor the layers below, until `.remove()`."""

        def zero_the_gradient(layer: torch.nn.Module, inputs: Any, logits: torch.Tensor) -> None:
            if logits.requires_grad:  # zeros, unlike detaching, still reach all that DDP waits for
                logits.register_hook(torch.zeros_like)

        return self.layer.register_forward_hook(zero_the_gradient)


class HeadLocation(FromParams):
    """
    Says, in a config, where a model keeps one of its label heads.

    # Parameters

    module : The path of a `torch.nn.Linear` with a row for each label, as in `named_modules()`.
    namespace : The vocabulary namespace of those labels.
    null_label : The label that means "nothing here", such as `O`. It is never matched.
    task : In a `multitask` model whose heads share a namespace, the task whose labels count.
    name : What logs and reports call the head. By default, the task or the namespace.
    has_data : False for a source that was trained before, and has no data in this run. Each of
        its labels then counts as having occurred once.
    """

    def __init__(
        self,
        module: str,
        namespace: str,
        null_label: Optional[str] = None,
        task: Optional[str] = None,
        name: Optional[str] = None,
        has_data: bool = True,
    ) -> None:
        self._module = module
        self.namespace = namespace
        self._null_label = null_label
        self._task = task
        self._has_data = has_data
        self.name = name or task or namespace

    def find(self, model: Model, instances: Iterable[Instance]) -> Head:
        """Finds the head in the model, and counts its labels in this process's `instances`."""
        layer = unwrapped(dict(model.named_modules()).get(self._module))
        if not isinstance(layer, torch.nn.Linear):
            raise head_error(model, f"{self._module!r} is not a linear layer of the model")
        if self.namespace not in model.vocab.get_namespaces():
            raise head_error(model, f"the vocabulary has no namespace {self.namespace!r}")
        names = model.vocab.get_index_to_token_vocabulary(self.namespace)
        labels = [names[index] for index in range(len(names))]
        if len(labels) != layer.out_features:
            raise head_error(
                model,
                f"{self._module!r} has {layer.out_features} outputs, "
                f"but {self.namespace!r} has {len(labels)} labels",
            )
        if self._null_label is not None and self._null_label not in labels:
            raise head_error(model, f"{self.namespace!r} has no label {self._null_label!r}")
        null = None if self._null_label is None else labels.index(self._null_label)
        own: Counter[str] = Counter()
        for instance in instances:
            own.update(self._labels_in(instance, model.vocab))
        counts = sum(from_every_process(own), Counter[str]()) if self._has_data else Counter(labels)

        def is_for(instance: Instance) -> bool:
            return bool(self._labels_in(instance, model.vocab))

        return Head(self.name, layer, labels, null, counts, is_for, self._has_data)

    def _labels_in(self, instance: Instance, vocab: Vocabulary) -> Counter[str]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        if self._task is None or ("task" in instance and instance["task"].metadata == self._task):
            for field in instance.fields.values():
                count_labels(field, counts, vocab)
        return counts[self.namespace]


def find_heads(
    trainer: GradientDescentTrainer, sources: list[HeadLocation], targets: list[HeadLocation]
) -> tuple[list[Head], list[Head]]:
    """Finds the source heads and the target heads, and checks that they can be paired."""
    model = trainer.model
    if not sources or not targets:
        raise head_error(model, "`source` and `targets` each need at least one head")
    heads = [each.find(model, trainer.data_loader.iter_instances()) for each in sources + targets]
    for index, head in enumerate(heads):
        for other in heads[: min(index, len(sources))]:
            if head.layer is other.layer:
                raise head_error(model, f"{other.name} and {head.name} are the same head")
            if head.layer.in_features != other.layer.in_features:
                widths = ", ".join(f"{h.layer.in_features} for {h.name}" for h in (other, head))
                raise head_error(model, f"the heads' widths differ: {widths}")
    return heads[: len(sources)], heads[len(sources) :]


def head_error(model: Model, cause: str) -> ConfigurationError:
    """Makes an error that also lists the linear layers that could be label heads."""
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
