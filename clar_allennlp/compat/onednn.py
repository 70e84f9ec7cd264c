"""
Runs a frozen module's linear layers on oneDNN, which torch ships but leaves unused for fp32.

On an AMD CPU with AVX-512, that is twice as quick as torch's default, and bf16 is four times as
quick. The operators are private, so without them the layers run as usual.
"""

import platform
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import torch

_USUAL_ROWS = 512  # oneDNN lays the weights out for inputs of about this many rows

_Packed = dict[int, tuple[torch.Tensor, torch.Tensor | None]]  # by the id of the layer's weight
_packed: "WeakKeyDictionary[torch.nn.Module, dict[torch.dtype, _Packed]]" = WeakKeyDictionary()


@cache
def _is_available() -> bool:
    if platform.machine().lower() not in ("x86_64", "amd64") or not hasattr(torch, "compile"):
        return False
    return all(
        hasattr(torch.ops.mkldnn, n) for n in ("_linear_pointwise", "_reorder_linear_weight")
    )


@cache
def has_quick_bf16() -> bool:
    """Says whether the CPU multiplies in bf16 itself. Elsewhere bf16 is slower than fp32."""
    has_instructions = getattr(getattr(torch, "cpu", None), "_is_avx512_bf16_supported", bool)
    return _is_available() and has_instructions() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def quick_linear_layers(module: torch.nn.Module, dtype: torch.dtype) -> AbstractContextManager[Any]:
    """
    In this block, and in this thread, the module's linear layers multiply in `dtype` on oneDNN.
    They still take and return fp32, and pass on no gradient.

    The module must be on the CPU, and its weights must never change: a copy of them is kept.
    """
    if not _is_available():
        return nullcontext()
    copies = _packed.setdefault(module, {})
    if dtype not in copies:
        copies[dtype] = {
            id(layer.weight): (
                torch.ops.mkldnn._reorder_linear_weight(layer.weight.to(dtype), _USUAL_ROWS),
                None if layer.bias is None else layer.bias.to(dtype),
            )
            for layer in module.modules()
            if type(layer) is torch.nn.Linear
        }
    return _OnOneDnn(copies[dtype])


class _OnOneDnn(getattr(torch.overrides, "TorchFunctionMode", object)):  # type: ignore[misc]
    def __init__(self, layers: _Packed) -> None:
        super().__init__()
        self._layers = layers

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.nn.functional.linear and len(args) == 3 and id(args[1]) in self._layers:
            weight, bias = self._layers[id(args[1])]
            inputs = args[0].to(weight.dtype)
            return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "").float()
        return func(*args, **(kwargs or {}))
