"""A model that is not SRL, small enough to work out by hand, and a trainer for it."""

import torch
from allennlp.common import Params
from allennlp.data import Instance, Vocabulary
from allennlp.data.data_loaders import SimpleDataLoader
from allennlp.data.fields import LabelField, TensorField
from allennlp.models import Model
from allennlp.training import Trainer

import clar_allennlp.plugin  # noqa: F401

SOURCE = {"O": [0.0, 0.0], "a": [1.0, 0.0], "b": [0.0, 2.0], "c": [-3.0, 0.0], "d": [0.0, -4.0]}
TARGET = {"O": [0.0, 0.0], "w": [0.0, -4.4], "x": [-3.3, 0.0], "y": [0.0, 2.2], "z": [1.1, 0.0]}
# A second source, which is further than the first from z and y, and right on x and w.
OTHER = {"O": [0.5, 0.5], "a": [2.0, 0.0], "b": [0.0, 3.0], "c": [-3.3, 0.0], "d": [0.0, -4.4]}
EVEN = [("a", "z"), ("b", "y"), ("c", "x"), ("d", "w")]


class TwoHeads(Model):
    """Its own loss is cross-entropy times `loss_weight`, so 0 leaves CLAR's alone."""

    def __init__(self, loss_weight):
        vocab = Vocabulary()
        super().__init__(vocab)
        self.loss_weight = loss_weight
        for name, rows in (("source", SOURCE), ("target", TARGET), ("other", OTHER)):
            vocab.add_tokens_to_namespace(list(rows), f"{name}_labels")
            layer = torch.nn.Linear(2, len(rows))
            layer.load_state_dict(
                {"weight": torch.tensor([*rows.values()]), "bias": torch.zeros(5)}
            )
            self.add_module(name, layer)

    def forward(self, features, source, target, other):
        loss = torch.nn.functional.cross_entropy
        both = loss(self.source(features), source) + loss(self.target(features), target)
        return {"loss": self.loss_weight * both}


def head(name):
    return {"name": name, "module": name, "namespace": f"{name}_labels", "null_label": "O"}


def trainer_for(folder, clar=None, rows=EVEN, loss_weight=0.0, **options):
    """`rows` are the (source, target) labels of the items. A target label may be None."""
    model = TwoHeads(loss_weight)
    instances = [
        Instance(
            {
                "features": TensorField(torch.tensor(SOURCE[source]).sign() * 9),
                "source": LabelField(source, "source_labels"),
                "other": LabelField(source, "other_labels"),
                "target": LabelField(target or -100, "target_labels", skip_indexing=not target),
            }
        )
        for source, target in rows
    ]
    loader = SimpleDataLoader(instances, options.pop("batch_size", len(rows)))
    loader.index_with(model.vocab)
    source, target = head("source"), head("target")
    callback = {"type": "clar", "source": source, "targets": [target], "warmup_epochs": 0}
    params = {
        "optimizer": {"type": "sgd", "lr": 1.0},
        "num_epochs": 1,
        "cuda_device": -1,
        "callbacks": [callback | (clar or {})],
    }
    return Trainer.from_params(
        Params(params | options), model=model, data_loader=loader, serialization_dir=str(folder)
    )
