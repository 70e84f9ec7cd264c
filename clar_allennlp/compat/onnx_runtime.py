"""Opens ONNX Runtime's sessions. Nothing else imports that library, so its telemetry stays off."""

import os
from pathlib import Path
from typing import Any

import numpy

from clar_allennlp.compat.errors import UserError

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read once, as the library starts

import onnxruntime

onnxruntime.disable_telemetry_events()  # for Windows, where the variable may not count

_ONLY_FATAL = 4  # errors become exceptions, and need no printing too


class Graph:
    """
    An ONNX file that is ready to run on the CPU. Several threads may run it at once.

    # Parameters

    path : The file. Its weights may be in another file beside it.
    threads : How many threads share the work of one run.
    """

    def __init__(self, path: Path, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = _ONLY_FATAL
        options.enable_mem_pattern = False  # it would keep a plan for every shape that it meets
        # Threads that spin while they wait are slow as soon as another program wants a core.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(
                str(path), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # its errors have no common class
            raise UserError(f"{path}: ONNX Runtime can't load this file: {error}") from None
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._outputs = [node.name for node in self._session.get_outputs()]

    def __call__(self, inputs: dict[str, Any]) -> dict[str, numpy.ndarray]:
        """Returns the outputs by name. Inputs that the graph has no use for are ignored."""
        outputs = self._session.run(None, {name: inputs[name] for name in self._inputs})
        return dict(zip(self._outputs, outputs, strict=True))
