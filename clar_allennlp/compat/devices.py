"""Chooses the device to compute on, and imports torch only where there may be a GPU."""

import logging
import os
import re
import warnings
from importlib.util import find_spec
from pathlib import Path

from clar_allennlp.compat.errors import UserError

logger = logging.getLogger(__name__)

# A machine with a GPU driver has one of these: NVIDIA on Linux, Jetson, WSL and Windows, and ROCm.
_DRIVER_FILES = (
    "/dev/nvidiactl",
    "/proc/driver/nvidia",
    "/dev/nvmap",
    "/dev/dxg",
    "C:/Windows/System32/nvcuda.dll",
    "/dev/kfd",
)


def choose_device(requested: str | None = None) -> str:
    """
    Decides which device to use, and checks that it works with this torch and this driver.

    # Parameters

    requested : `"cpu"`, `"cuda"` or `"cuda:N"`. A GPU that doesn't work is a `UserError`. `None`
        means the first GPU if it works, and the CPU otherwise.

    # Returns

    `"cpu"` or `"cuda:N"`, which `torch.device` takes.
    """
    if requested == "cpu" or (requested is None and _plainly_no_gpu()):
        return "cpu"
    name = re.fullmatch(r"cuda(?::([0-9]{1,2}))?", "cuda" if requested is None else requested)
    if name is None:
        raise UserError(f"{requested!r} is no device; use cpu, or cuda:N for GPU number N")
    index = int(name[1] or 0)
    fault = _gpu_fault(index)
    if fault is None:
        return f"cuda:{index}"
    if requested is not None:
        raise UserError(f"the device {requested} can't be used: {fault}")
    logger.warning("Using the CPU, since the GPU can't be used: %s", fault)
    return "cpu"


def _plainly_no_gpu() -> bool:
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return hidden or not any(Path(f).exists() for f in _DRIVER_FILES) or not find_spec("torch")


def _gpu_fault(index: int) -> str | None:
    """Why the GPU can't be used, or None if it can."""
    if not find_spec("torch"):
        return "torch is not installed"
    import torch

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the error below says the same
            # `is_available` is also true of a GPU for which this torch has no kernels.
            ones = torch.ones(2, 2, device=f"cuda:{index}")
            (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:  # a torch without CUDA asserts
        return f"torch {torch.__version__} says: " + str(error).strip().partition("\n")[0]
    return None
