"""
Cross-lingual semantic role labelling. docs/python.md describes the functions here.

Python imports this module whenever it starts, for the import hook, so each function is imported
only when it is first used. Importing `clar_allennlp.plugin` registers the AllenNLP components.
"""

from clar_allennlp.compat import import_hook

import_hook.install()

_HOMES = {
    "adapt": "training.adapting:adapt",
    "align": "bitext.aligning:align",
    "label_files": "labelling.files:label_files",
    "load": "inference.labeller:Labeller.load",
    "project": "bitext.projecting:project",
    "read_corpus": "corpus:read_corpus",
    "score": "scoring:score_files",
    "write_corpus": "corpus:write_corpus",
}
__all__ = [
    "adapt",
    "align",
    "label_files",
    "load",
    "project",
    "read_corpus",
    "score",
    "write_corpus",
]

TYPE_CHECKING = False  # type checkers know the name, and `typing` is slow to import
if TYPE_CHECKING:
    from clar_allennlp.bitext.aligning import align
    from clar_allennlp.bitext.projecting import project
    from clar_allennlp.corpus import read_corpus, write_corpus
    from clar_allennlp.inference.labeller import Labeller as _Labeller
    from clar_allennlp.labelling.files import label_files
    from clar_allennlp.scoring import score_files as score
    from clar_allennlp.training.adapting import adapt

    load = _Labeller.load
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from pkgutil import resolve_name

        return resolve_name(f"{__name__}.{_HOMES[name]}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
