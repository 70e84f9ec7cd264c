"""Turns torch code into an ONNX graph, in the same way on torch 1.12 and torch 2."""

import inspect
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

Tensors = dict[str, torch.Tensor]


class _Traced(torch.nn.Module):
    def __init__(
        self, module: torch.nn.Module, function: Callable[[Tensors], Tensors], names: Sequence[str]
    ) -> None:
        super().__init__()
        self.module = module
        self._function, self._names = function, names

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(self._function(dict(zip(self._names, inputs, strict=True))).values())


def trace(
    module: torch.nn.Module, function: Callable[[Tensors], Tensors], inputs: Tensors, path: Path
) -> None:
    """
    Writes what a function does to its inputs as an ONNX file, in which every size may vary.

    A trace knows only the branches that these inputs took, so try it on others before trusting it.
    This is torch's older exporter: the newer one takes many times as long, and torch 1 lacks it.

    # Parameters

    module : Holds all the weights that the function uses. It must be in evaluation mode.
    function : Takes tensors by name, and returns tensors under other names.
    """
    parameters = inspect.signature(torch.onnx.export).parameters
    by_tracing: dict[str, Any] = {"dynamo": False} if "dynamo" in parameters else {}
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of branches, and of the exporter's age
        outputs = function(inputs)
        sizes = {
            name: {axis: f"{name}.{axis}" for axis in range(tensor.dim())}
            for name, tensor in (inputs | outputs).items()
        }
        torch.onnx.export(
            _Traced(module, function, list(inputs)).eval(),
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=sizes,
            opset_version=17 if hasattr(torch, "compile") else 15,
            **by_tracing,
        )
