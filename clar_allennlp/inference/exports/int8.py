"""
Rewrites an encoder's ONNX graph so that its linear layers multiply in 8 bits.

A transformer's activations have a few huge numbers, and one step size for all would blur the
rest. So the input x and the weights W of a layer are first changed in two ways that leave xW as
it is:

1. Each input feature is divided by a constant, and its weights multiplied by it, until the two are
   of a size (SmoothQuant; Xiao et al., 2023).
2. Each block of features is rotated by a Hadamard matrix, which spreads a huge number over its
   block (QuaRot; Ashkboos et al., 2024).

Then each piece gets its own step size, so that no sentence depends on the others in its batch.
"""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy
import onnx
from more_itertools import map_reduce
from onnx import helper, numpy_helper
from scipy.linalg import hadamard

from clar_allennlp.compat.onnx_runtime import Graph
from clar_allennlp.inference.threads import thread_count

_BLOCK = 32
_TOP = 127
_TINY = 1e-20
_CONTRIB = "com.microsoft"  # the domain of ONNX Runtime's own operators


def quantise(path: Path, sample: dict[str, numpy.ndarray]) -> onnx.ModelProto:
    """
    Returns the 8-bit form of the graph in a file.

    # Parameters

    path : The graph in fp32.
    sample : Inputs that show which features are large. Random pieces do as well as real text.
    """
    model = onnx.load(str(path))
    graph = model.graph
    matrices = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}
    products = [n for n in graph.node if n.op_type == "MatMul" and n.input[1] in matrices]
    readers = map_reduce(products, lambda node: node.input[0])  # query, key and value share one
    sizes = _feature_sizes(path, readers, sample)
    replaced = {node.output[0] for node in products}
    writer = _Writer()
    for node in graph.node:
        if node.output[0] not in replaced:
            writer.nodes.append(node)
        elif sharing := readers.pop(node.input[0], None):
            weights = {n.output[0]: numpy_helper.to_array(matrices[n.input[1]]) for n in sharing}
            writer.linear_layers(node.input[0], sizes[node.input[0]], weights)
    used = {name for node in writer.nodes for name in node.input}
    tensors = [tensor for tensor in graph.initializer if tensor.name in used] + writer.constants
    return helper.make_model(
        helper.make_graph(writer.nodes, graph.name, graph.input, graph.output, tensors),
        opset_imports=[*model.opset_import, helper.make_opsetid(_CONTRIB, 1)],
        ir_version=model.ir_version,
    )


def _feature_sizes(
    path: Path, names: Iterable[str], sample: dict[str, numpy.ndarray]
) -> dict[str, numpy.ndarray]:
    """Runs the graph, and returns the root mean square of each feature of the named values."""
    model = onnx.load(str(path), load_external_data=False)
    del model.graph.output[:]
    model.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in names)
    probe = path.with_name("probe.onnx")
    probe.write_bytes(model.SerializeToString())
    values = Graph(probe, thread_count())(sample)
    probe.unlink()
    return {name: _rms(value.reshape(-1, value.shape[-1]), 0) for name, value in values.items()}


def _rms(matrix: numpy.ndarray, axis: int) -> numpy.ndarray:
    return numpy.sqrt(numpy.square(matrix).mean(axis) + _TINY)


def _hadamard(size: int) -> numpy.ndarray:
    """Returns the symmetric, orthogonal Hadamard matrix whose size is that power of two."""
    return (hadamard(size) / math.sqrt(size)).astype(numpy.float32)


class _Writer:
    """Collects the nodes and the constants of the new graph."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        # Without VNNI, x86 adds pairs of products in 16 bits, so inputs must keep to 7 bits there.
        # The graph finds that out itself, on whichever CPU it is loaded.
        largest = numpy.full((16, 64), 255, numpy.uint8), numpy.full((64, 16), _TOP, numpy.int8)
        sums = self.add("Cast", self.add("MatMulInteger", *largest), to=onnx.TensorProto.FLOAT)
        least = self.add("ReduceMin", sums, keepdims=0)
        is_exact = self.add("Equal", least, numpy.float32(64 * 255 * _TOP))
        self._top = self.add("Where", is_exact, numpy.float32(_TOP), numpy.float32(_TOP // 2))
        self._zero = self.add("Cast", self._top, to=onnx.TensorProto.UINT8)

    def add(self, operator: str, *inputs: Any, output: str | None = None, **options: Any) -> str:
        """Adds a node, whose inputs are names or arrays, and returns the name of its output."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = output or f"int8.{len(self.nodes)}.{operator}"
        self.nodes.append(helper.make_node(operator, names, [output], **options))
        return output

    def _constant(self, value: Any) -> str:
        name = f"int8.constant.{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(numpy.asarray(value), name))
        return name

    def linear_layers(
        self, source: str, sizes: numpy.ndarray, weights: dict[str, numpy.ndarray]
    ) -> None:
        """
        Adds the products of one value with several matrices.

        # Parameters

        source : The name of the value, which is (..., features).
        sizes : (features,), the usual size of each of its features.
        weights : Each matrix as (features, outputs), by the name that its product is to have.
        """
        weight_sizes = _rms(numpy.hstack(list(weights.values())), 1)
        # A feature that the sample hardly woke must not be blown up.
        smoothing = numpy.sqrt(_at_least(sizes, 1) / _at_least(weight_sizes, 0.01))
        rotation = _hadamard(math.gcd(_BLOCK, len(sizes)))
        levels, steps = self._levels(source, smoothing, rotation)
        for output, matrix in weights.items():
            blocks = (matrix * smoothing[:, None]).reshape(-1, len(rotation), matrix.shape[1])
            rotated = (rotation @ blocks).reshape(matrix.shape)
            scales = numpy.abs(rotated).max(0) / _TOP + numpy.float32(_TINY)
            factors = levels, numpy.rint(rotated / scales).astype(numpy.int8)
            product = self.add(
                "MatMulIntegerToFloat",
                *factors,
                numpy.float32(1),
                scales,
                self._zero,
                domain=_CONTRIB,
            )
            self.add("Mul", product, steps, output=output)

    def _levels(
        self, source: str, smoothing: numpy.ndarray, rotation: numpy.ndarray
    ) -> tuple[str, str]:
        """Returns a value's 8-bit levels as (..., features), and their steps as (..., 1)."""
        shape, flat = self.add("Shape", source), numpy.array([-1], numpy.int64)
        smoothed = self.add("Mul", source, 1 / smoothing)
        blocks = self.add("Reshape", smoothed, numpy.append(flat, len(rotation)))
        rotated = self.add("MatMul", blocks, rotation)
        rows = self.add("Reshape", rotated, numpy.append(flat, len(smoothing)))
        largest = self.add("ReduceMax", self.add("Abs", rows), axes=[1], keepdims=0)
        steps = self.add("Div", self.add("Add", largest, numpy.float32(_TINY)), self._top)
        zeros = self.add("Expand", self._zero, self.add("Shape", steps))
        levels = self.add("QuantizeLinear", rows, steps, zeros, axis=0)
        leading = self.add("Slice", shape, flat * 0, flat)
        column = self.add("Concat", leading, -flat, axis=0)
        return self.add("Reshape", levels, shape), self.add("Reshape", steps, column)


def _at_least(values: numpy.ndarray, share_of_median: float) -> numpy.ndarray:
    return values.clip(min=share_of_median * float(numpy.median(values)))
