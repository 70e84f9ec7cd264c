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
EVEN = [("a", "z"), ("b", "y"), ("c", "x"), ("d", "w")]


class TwoHeads(Model):
    """Its own loss is cross-entropy times `loss_weight`, so 0 leaves CLAR's alone."""

    def __init__(self, loss_weight):
        vocab = Vocabulary()
        super().__init__(vocab)
        self.loss_weight = loss_weight
        for name, rows in (("source", SOURCE), ("target", TARGET)):
            vocab.add_tokens_to_namespace(list(rows), f"{name}_labels")
            layer = torch.nn.Linear(2, len(rows))
            layer.load_state_dict(
                {"weight": torch.tensor([*rows.values()]), "bias": torch.zeros(5)}
            )
            self.add_module(name, layer)

    def forward(self, features, source, target):
        loss = torch.nn.functional.cross_entropy
        both = loss(self.source(features), source) + loss(self.target(features), target)
        return {"loss": self.loss_weight * both}


def trainer_for(folder, clar=None, rows=EVEN, loss_weight=0.0, **options):
    model = TwoHeads(loss_weight)
    instances = [
        Instance(
            {
                "features": TensorField(torch.tensor(SOURCE[source]).sign() * 9),
                "source": LabelField(source, "source_labels"),
                "target": LabelField(target, "target_labels"),
            }
        )
        for source, target in rows
    ]
    loader = SimpleDataLoader(instances, options.pop("batch_size", len(rows)))
    loader.index_with(model.vocab)
    source, target = (
        {"module": name, "namespace": f"{name}_labels", "null_label": "O"}
        for name in ("source", "target")
    )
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
