"""Sees what a head is given and what it should answer, with no help from the model."""

from collections.abc import Iterator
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
_MAX_INSTANCES = 2_000  # bounds the time that matching takes


def observe(
    head: Head, trainer: GradientDescentTrainer
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """
    Runs the model, without dropout, over this process's training instances for the head. Yields
    the head's inputs (items, width) and their gold labels (items,).

    The labels are read from the loss: cross-entropy's gradient is lowest at the gold logit, and
    zero for all of a padded item's logits.
    """
    model = trainer.model
    own = islice(filter(head.is_for, trainer.data_loader.iter_instances()), _MAX_INSTANCES)
    calls: list[tuple[torch.Tensor, torch.Tensor]] = []
    hook = head.layer.register_forward_hook(
        lambda _, given, logits: calls.append((given[0], logits))
    )
    model.eval()
    batches = list(chunked(own, _BATCH_SIZE))
    # AllenNLP's metrics talk to the other processes in each forward, so all make as many.
    batches += [[]] * (max(from_every_process(len(batches))) - len(batches))
    for instances in Tqdm.tqdm(batches, desc=f"observing {head.name}"):
        batch = Batch(instances or islice(trainer.data_loader.iter_instances(), 1))
        batch.index_instances(model.vocab)
        loss = model(**move_to_device(batch.as_tensor_dict(), trainer.cuda_device))["loss"]
        for features, logits in calls if instances else []:
            if not logits.requires_grad:  # the model also ran the head to decode
                continue
            (gradient,) = torch.autograd.grad(loss, logits, retain_graph=True, allow_unused=True)
            if gradient is not None:
                labelled = gradient.any(-1)
                yield features.detach()[labelled], gradient[labelled].argmin(-1)
        calls.clear()
    hook.remove()
    model.get_metrics(reset=True)
