"""
Applies `patches` while AllenNLP's modules load.

The `allennlp` command imports all of itself before any plugin, so `clar_allennlp.pth` installs
this finder when Python starts. It must therefore import next to nothing.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


class PatchingFinder:
    """Finds the AllenNLP modules that have a patch, and leaves all others to Python."""

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if not name.startswith(("allennlp.", "allennlp_models.")):
            return None
        from clar_allennlp.compat.patches import patched_spec

        return patched_spec(name, path)


def install() -> None:
    """Puts the finder before Python's own."""
    sys.meta_path.insert(0, PatchingFinder())
