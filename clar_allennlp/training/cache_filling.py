"""Encodes a run's sentences before its first step, which is quicker than batch by batch."""

from typing import Any

from allennlp.data import DataLoader
from allennlp.data.fields import TextField
from allennlp.training import GradientDescentTrainer, TrainerCallback

from clar_allennlp.compat.trainer import total_epochs, validation_loader
from clar_allennlp.modules.transformer_embedder import TransformerWordEmbedder


@TrainerCallback.register("fill_feature_cache")
class FillFeatureCache(TrainerCallback):
    """
    Puts the training and validation sentences into the cache of each frozen encoder, in batches
    of one length. Without this callback, the same vectors are computed as batches come.
    """

    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary)
        training = _sentences(trainer.data_loader)
        if _sentences_drawn(trainer) < len(training):
            training = []  # a short run on a large corpus encodes only what it meets
        validation = _sentences(validation_loader(trainer))
        for module in trainer.model.modules():
            if isinstance(module, TransformerWordEmbedder):
                module.fill_cache(training, trainer.cuda_device, for_training=True)
                module.fill_cache(validation, trainer.cuda_device, for_training=False)


def _sentences(loader: DataLoader | None) -> list[list[str]]:
    return [
        [token.text for token in field.tokens]
        for instance in ([] if loader is None else loader.iter_instances())
        for field in instance.fields.values()
        if isinstance(field, TextField)
    ]


def _sentences_drawn(trainer: GradientDescentTrainer) -> float:
    sampler: Any = getattr(trainer.data_loader, "batch_sampler", None)
    batch_size = sampler and sampler.get_batch_size()
    if not batch_size:
        return float("inf")
    return total_epochs(trainer) * len(trainer.data_loader) * batch_size
