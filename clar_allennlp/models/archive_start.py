"""Starts a model from the weights of a trained archive."""

from typing import Any, Optional

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import get_weights_path

from clar_allennlp.compat.weights import only_tensors
from clar_allennlp.data.archive_guards import archive_files

_GROWING = ("syntax.relations.", "relation_table.", "tag_table.")  # with the vocabulary


class ArchiveStart(FromParams):
    """
    The `initializer` of a `polyglot_srl` model. The model must have the archive's architecture,
    and a `polyglot` vocabulary that starts from the same archive.

    # Parameters

    archive : A `model.tar.gz`, the folder of a finished run, or `pretrained`.
    adapted : The languages to add with a trunk of their own, which starts as a copy of the shared
        one. Nothing else is then trained, so the archive's languages label exactly as before.
    """

    def __init__(self, archive: str, adapted: Optional[list[str]] = None) -> None:
        self.archive = archive
        self.stored_languages: list[str] = []  # those that got their heads from the archive
        self._adapted = adapted or []

    def __call__(self, model: Any) -> None:
        """Loads the weights into the model. Rows for new relations and tags keep their start."""
        with archive_files(self.archive) as folder, only_tensors():
            stored = torch.load(get_weights_path(folder), map_location="cpu")
        renewed = tuple(
            f"{place}.{language}_{part}."
            for language in self._adapted
            for place, part in (("own_trunks", "trunk"), ("heads", "heads"))
        )
        stored = {name: value for name, value in stored.items() if not name.startswith(renewed)}
        state = {name: value.clone() for name, value in model.state_dict().items()}
        self._require(stored.keys() <= state.keys(), min(stored.keys() - state.keys(), default=""))
        for name, value in state.items():
            self._require(name in stored or name.startswith(("heads.", *renewed)), name)
            if name in stored:
                shape = stored[name].shape
                may_grow = any(part in name for part in _GROWING)
                place = tuple(map(slice, shape))
                self._require((value[place] if may_grow else value).shape == shape, name)
                value[place] = stored[name]
        model.load_state_dict(state)  # which checks the format, and the encoder's digest
        self.stored_languages = [
            name for name in model.languages if f"heads.{name}_heads.roles.weight" in stored
        ]
        for language in self._adapted:
            model.start_language(language)
        for name, parameter in model.named_parameters() if self._adapted else []:
            parameter.requires_grad_(name.startswith(renewed))

    def _require(self, fits: bool, name: str) -> None:
        if not fits:
            raise ConfigurationError(
                f"This model can't start from {self.archive}, since they differ in {name}. Give "
                "the config the `embedder` and `architecture` that the archive was trained with."
            )
