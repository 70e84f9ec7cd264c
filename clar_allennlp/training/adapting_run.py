"""One run of AllenNLP's trainer that adds a language to an archive."""

import json
import shutil
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import _jsonnet
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.meta import META_NAME, Meta
from allennlp.common.util import prepare_environment
from allennlp.data import Vocabulary
from allennlp.training import util as training_util

import clar_allennlp.training.parts  # noqa: F401
from clar_allennlp.data import namespaces
from clar_allennlp.data.stored_encoders import BUNDLED_ENCODER
from clar_allennlp.data.vocabulary import refuse_word_tables
from clar_allennlp.files import UserError
from clar_allennlp.files.shipped import shipped_configs
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.torch_engine import TorchEngine


@dataclass
class AdaptingRun:
    """
    Trains as `clar.experiment(start_from=...)` does, with the archive's own reader and model.

    # Parameters

    archive : The folder with the unpacked archive.
    language : The language to add.
    source : The archive's label set that the new roles are paired with. By default, the one whose
        corpus had the most different predicates.
    pairs : The pairs that the user knows, from each new role to one of the source's, or a file.
    device : "cpu" or "cuda:N".
    seed : The seed of training.
    """

    archive: Path
    language: str
    source: str | None
    pairs: dict[str, str] | str
    device: str
    seed: int

    def __post_init__(self) -> None:
        config_file = self.archive / "config.json"
        self._config = json.loads(config_file.read_bytes()) if config_file.is_file() else {}
        if self._config.get("model", {}).get("type") != "polyglot_srl":
            raise UserError("only a polyglot_srl archive of `allennlp train` can be adapted")
        vocab = Vocabulary.from_files(self.archive / "vocabulary")
        refuse_word_tables(vocab, "the archive")
        sizes = {own.name: len(own.lexicon.entries) for own in namespaces.label_sets_in(vocab)}
        for language in namespaces.labels_in(vocab, namespaces.ADAPTED):
            del sizes[language]
        self.shared_trunk_saw_language = sizes.pop(self.language, None) is not None
        if not sizes:
            raise UserError(
                f"{self.language} is the language that this model would learn from; give your "
                f"own roles another name, such as --language {self.language}_own"
            )
        self.source = self.source or max(sizes, key=sizes.__getitem__)
        if self.source not in sizes:
            raise UserError(
                f"--labels must be one of {', '.join(sizes)}, which trained the model's shared "
                f"layers, and not {self.source}"
            )

    def train(self, corpus: dict[str, Any], folder: Path) -> Labeller:
        """
        Trains into a new folder, which is then a finished run but for its archive.

        `corpus` is the language's entry in the `data` of an experiment. Returns the trained model.
        """
        params = Params(deepcopy(self._experiment(corpus)))  # AllenNLP uses it up
        try:
            training_util.create_serialization_dir(params, folder, recover=False, force=False)
            if (self.archive / BUNDLED_ENCODER).is_dir():
                shutil.copytree(self.archive / BUNDLED_ENCODER, folder / BUNDLED_ENCODER)
            Meta.new().to_file(folder / META_NAME)
            prepare_environment(params)
            loop = TrainModel.from_params(params, serialization_dir=str(folder), local_rank=0)
            loop.finish(loop.run())
        except ConfigurationError as error:
            raise UserError(str(error).replace(str(self.archive), "the archive")) from None
        return Labeller(TorchEngine(loop.model.eval(), loop.trainer.data_loader.reader))

    def _experiment(self, corpus: dict[str, Any]) -> dict[str, Any]:
        arguments = {
            "data": {self.language: corpus},
            "source": self.source,
            "target": self.language,
            "start_from": str(self.archive),
            "seed": self.seed,
            "clar": {"pairs": {self.language: self.pairs}, "encoding": corpus["encoding"]}
            if self.pairs
            else {},
        }
        call = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
        snippet = f"(import 'clar.libsonnet').experiment({call})"
        config = json.loads(_jsonnet.evaluate_snippet(str(shipped_configs() / "adapt"), snippet))
        config["model"] = self._config["model"] | {"initializer": config["model"]["initializer"]}
        reader = self._config["dataset_reader"] | {"target": self.language, "notice": None}
        trainer = config["trainer"]
        trainer["cuda_device"] = int(self.device.partition(":")[2] or -1)
        trainer["checkpointer"] = None  # a run of a minute is not worth recovering
        return config | {"dataset_reader": reader}
