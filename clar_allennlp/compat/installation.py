"""Notices that the install's second step, for Python 3.11 and later, was skipped."""

import shlex
import sys
from importlib.util import find_spec

ALLENNLP_MODULES = ("allennlp", "allennlp_models")


def is_for_exports_only() -> bool:
    """Says whether this is the small install, which has no torch and labels with exports."""
    return find_spec("torch") is None


def missing_step() -> str | None:
    """Returns a message with the command that installs AllenNLP, or None if none is wanted."""
    if all(map(find_spec, ALLENNLP_MODULES)) or is_for_exports_only():
        return None
    pins = " ".join(f"{name.replace('_', '-')}==2.10.1" for name in ALLENNLP_MODULES)
    return (
        "AllenNLP is not installed, and training and labelling need it. Run:\n"
        f"  {shlex.quote(sys.executable)} -m pip install --no-deps {pins}"
    )
