"""What `allennlp train` needs on current libraries, once this package is included."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from allennlp.commands.train import TrainModel
from allennlp.common import Params


def hide_deprecations() -> None:
    """Hides the warnings about AllenNLP's use of torch, which users can't act on."""
    for category in (FutureWarning, DeprecationWarning):
        warnings.filterwarnings("ignore", category=category, module=r"(allennlp|fairscale)\b")
    warnings.filterwarnings("ignore", message="User provided device_type of 'cuda'")  # with AMP off


def before_building_a_run(change: Callable[[Params, Path], None]) -> None:
    """
    Lets `change` edit the config of each run, given with its folder. That happens in every process
    that trains, and after the config has been stored.
    """
    from_params = TrainModel.from_params.__func__

    def changing(cls: type, params: Params, **extras: Any) -> Any:
        # AllenNLP calls the method a second time, once it has picked the constructor.
        if "constructor_to_call" not in extras and "serialization_dir" in extras:
            change(params, Path(extras["serialization_dir"]))
        return from_params(cls, params, **extras)

    TrainModel.from_params = classmethod(changing)
