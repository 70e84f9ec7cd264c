"""What `allennlp train` needs on current libraries, once this package is included."""

import warnings
from collections.abc import Callable
from typing import Any

from allennlp.commands import train as train_command
from allennlp.common import Params

from clar_allennlp.compat.devices import choose_device
from clar_allennlp.compat.wrapping import wrap


def hide_deprecations() -> None:
    """Hides the warnings about AllenNLP's use of torch, which users can't act on."""
    for category in (FutureWarning, DeprecationWarning):
        warnings.filterwarnings("ignore", category=category, module=r"(allennlp|fairscale)\b")
    warnings.filterwarnings("ignore", message="User provided device_type of 'cuda'")  # with AMP off


def train_on_a_working_device(applies: Callable[[Params], bool]) -> None:
    """
    AllenNLP takes the first GPU that it can count, even one that this torch can't use. For a
    config to which this `applies`, the choice is `choose_device`'s. It is not stored in the run.
    """

    def choose_first(work: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        params = kwargs.get("params")  # a worker of distributed training gets it by position
        trainer = params.params.get("trainer") if params and applies(params) else None
        if isinstance(trainer, dict) and trainer.get("type") in (None, "gradient_descent"):
            index = trainer.get("cuda_device")
            if index is None or (isinstance(index, int) and index >= 0):
                device = choose_device(None if index is None else f"cuda:{index}")
                trainer["cuda_device"] = int(device.partition(":")[2] or -1)
        return work(*args, **kwargs)

    wrap(train_command, "_train_worker", choose_first)
