"""
Registers the spaCy component `clar`.

spaCy imports this module, by its entry point, for every pipeline of every program. So the
component itself is imported only when a pipeline asks for it.
"""

from typing import Any, Optional

from spacy.language import Language


@Language.factory(
    "clar",
    assigns=["doc._.frames"],
    default_config={
        "language": None,
        "labels": None,
        "verbs_only": False,
        "ignore_trees": False,
        "fast": False,
        "device": None,
    },
)
def make_component(
    nlp: Language,
    name: str,
    archive: str,
    language: Optional[str],
    labels: Optional[str],
    verbs_only: bool,
    ignore_trees: bool,
    fast: bool,
    device: Optional[str],
) -> Any:
    """Load an archive for a pipeline. `language` is by default the pipeline's; see `load`."""
    from clar_allennlp.inference.labeller import Labeller
    from clar_allennlp.labelling.spacy_component import RoleComponent

    labeller = Labeller.load(
        archive, fast, verbs_only, device=device, labels=labels, ignore_trees=ignore_trees
    )
    return RoleComponent(labeller, language or nlp.lang or "xx")
