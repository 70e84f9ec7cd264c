"""Puts code of this package around a function of AllenNLP's that has no hook of its own."""

import functools
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any


def wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """
    From now on, a call of the function or method `owner.name` is one of `wrapper`, with the
    original function as a further first argument.
    """
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    setattr(owner, name, wrapped)
    # Modules that ran `from owner import name` earlier hold the original.
    for module in list(sys.modules.values()):
        if type(module) is ModuleType and vars(module).get(name) is original:
            setattr(module, name, wrapped)
