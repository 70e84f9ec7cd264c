"""Sees what a head is given and what it should answer, with no help from the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import torch
from allennlp.common.tqdm import Tqdm
from allennlp.data import Batch
from allennlp.nn.util import move_to_device
from allennlp.training import GradientDescentTrainer
from more_itertools import chunked

from clar_allennlp.clar.heads import Head
from clar_allennlp.compat.distributed import from_every_process

_BATCH_SIZE = 16
_MAX_INSTANCES = 2_000  # bounds the time and the memory that matching takes


@dataclass
class Items:
    """
    The things that a head labels, such as words, each with its gold label.

    # Parameters

    head : The head that labels them.
    features : The head's inputs, of shape (items, width).
    gold : The row of each item's gold label, of shape (items,).
    """

    head: Head
    features: torch.Tensor
    gold: torch.Tensor

    def sum_by_label(self, values: torch.Tensor) -> torch.Tensor:
        """
        Sums `values`, of shape (items, columns), over each label's items in all processes.
        The result is (columns, labels), in double precision on the CPU.
        """
        own = torch.zeros(values.size(1), len(self.head.labels), dtype=torch.double)
        own.index_add_(1, self.gold.cpu(), values.detach().cpu().double().T)
        return torch.stack(from_every_process(own)).sum(0)

    @torch.no_grad()
    def answers_of(self, other: Head) -> torch.Tensor:
        """
        Counts how often another head gives each of its labels to each label's items, in all
        processes. The result is (the other head's labels, this head's labels).
        """
        answers = other.layer(self.features).argmax(-1)
        return self.sum_by_label(torch.nn.functional.one_hot(answers, len(other.labels)))


class HeadWatcher:
    """Notes a head's calls in a forward pass, to read their gold labels from the loss."""

    def __init__(self, head: Head) -> None:
        self._head = head
        self._calls: list[tuple[torch.Tensor, torch.Tensor]] = []
        self.hook = head.layer.register_forward_hook(self._note)

    def _note(self, _: torch.nn.Module, inputs: tuple[torch.Tensor], logits: torch.Tensor) -> None:
        if logits.requires_grad:  # a call that only predicts reaches no loss
            self._calls.append((inputs[0], logits))

    def take(self, loss: torch.Tensor | None) -> list[Items]:
        """
        Gives the items of each call that reached `loss`, and forgets all the calls so far.

        Cross-entropy's gradient is lowest at the gold logit, and zero at all of the logits of an
        item that is only padding. The features stay in the loss's graph.
        """
        calls, self._calls = self._calls, []
        if loss is None or not loss.requires_grad:
            return []
        found = []
        for features, logits in calls:
            (gradient,) = torch.autograd.grad(loss, logits, retain_graph=True, allow_unused=True)
            if gradient is not None and (labelled := gradient.any(-1)).any():
                found.append(Items(self._head, features[labelled], gradient[labelled].argmin(-1)))
        return found


_remembered: dict[Head, Items | None] = {}


@contextmanager
def observing_once(head: Head) -> Iterator[None]:
    """Within this block, in which the encoder must not change, `observe` runs the model once."""
    _remembered[head] = None
    try:
        yield
    finally:
        del _remembered[head]


def was_observed(head: Head) -> bool:
    """Says whether `observe` already has the head's items, within `observing_once`."""
    return _remembered.get(head) is not None


def observe(head: Head, trainer: GradientDescentTrainer) -> Items:
    """
    Runs the model, without dropout, over this process's first 2,000 training instances for a head.
    Every process of a distributed run must call this.

    # Returns

    The head's items in those instances. There are none if no loss reaches the head.
    """
    items = _remembered.get(head)
    if items is None:
        parts = list(_run_model(head, trainer))
        empty = head.layer.weight.new_zeros(0, head.layer.in_features)
        features = torch.cat([empty, *(part.features for part in parts)])
        items = Items(head, features, torch.cat([empty[:, 0].long(), *(p.gold for p in parts)]))
    if head in _remembered:
        _remembered[head] = items
    return items


def observes_everything(head: Head, trainer: GradientDescentTrainer) -> bool:
    """Says whether `observe` sees all of the head's training instances, in every process."""
    beyond = islice(filter(head.is_for, trainer.data_loader.iter_instances()), _MAX_INSTANCES, None)
    return all(from_every_process(next(beyond, None) is None))


def _run_model(head: Head, trainer: GradientDescentTrainer) -> Iterator[Items]:
    model = trainer.model
    own = islice(filter(head.is_for, trainer.data_loader.iter_instances()), _MAX_INSTANCES)
    batches = list(chunked(own, _BATCH_SIZE))
    # AllenNLP's metrics talk to the other processes in each forward, so all make as many.
    batches += [[]] * (max(from_every_process(len(batches))) - len(batches))
    watcher = HeadWatcher(head)
    model.eval()
    with watcher.hook, torch.enable_grad():
        for instances in Tqdm.tqdm(batches, desc=f"observing {head.name}"):
            batch = Batch(instances or islice(trainer.data_loader.iter_instances(), 1))
            batch.index_instances(model.vocab)
            outputs = model(**move_to_device(batch.as_tensor_dict(), trainer.cuda_device))
            for items in watcher.take(outputs.get("loss") if instances else None):
                yield Items(head, items.features.detach(), items.gold)
    model.get_metrics(reset=True)
