"""Keeps an archive's weights from running code, as torch does by itself from 2.6 on."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from types import ModuleType
from typing import Any
from unittest import mock

import torch


class _TensorUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        plain = (module, name) in [("collections", "OrderedDict"), ("torch", "Size")]
        tensor = module == "torch._utils" and name.startswith("_rebuild_")
        storage = module == "torch" and name.endswith("Storage")
        if "." in name or not (plain or tensor or storage):
            raise pickle.UnpicklingError(f"the weights hold {module}.{name}, which is no tensor")
        return super().find_class(module, name)


_TENSOR_PICKLE = ModuleType("tensor_pickle")
vars(_TENSOR_PICKLE).update(
    Unpickler=_TensorUnpickler, load=lambda file, **kwargs: _TensorUnpickler(file, **kwargs).load()
)


@contextmanager
def only_tensors() -> Iterator[None]:
    """Covers every `torch.load` in the block, since a bundled encoder has weights too."""
    load = torch.load

    def restricted(*args: Any, **kwargs: Any) -> Any:
        kwargs.pop("weights_only", None)
        return load(*args, **{**kwargs, "pickle_module": _TENSOR_PICKLE})

    with mock.patch("torch.load", restricted) if torch.__version__ < "2.6" else nullcontext():
        yield
