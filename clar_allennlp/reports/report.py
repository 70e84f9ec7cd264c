"""The page of `clar report`."""

from collections.abc import Iterator
from typing import Any

from clar_allennlp.files import StrPath, UserError
from clar_allennlp.reports.curves import curve_figures
from clar_allennlp.reports.label_space import LabelSpace
from clar_allennlp.reports.pages import write_page
from clar_allennlp.reports.pair_evidence import LabelEvidence, list_evidence
from clar_allennlp.reports.role_scores import score_roles
from clar_allennlp.reports.runs import RunFiles


def write_report(folder: StrPath, output: StrPath, gold: dict[str | None, Any]) -> list[str]:
    """
    Writes one HTML page with a run's label pairs, its curves and its scores for each role.

    # Parameters

    folder : The folder that `allennlp train` wrote.
    output : Where the page goes.
    gold : The files to score in place of the run's dev files, as `score_roles` takes them.

    # Returns

    A sentence for each part that had to be left off. The page says the same.
    """
    run = RunFiles(folder)
    is_srl = run.model_type == "polyglot_srl"
    if gold and not is_srl:
        raise UserError(
            f"{folder}: --gold needs a polyglot_srl model, and this is {run.model_type}"
        )
    scores = score_roles(run, gold) if is_srl else []
    write_page(
        "report.html",
        output,
        [folder, *(file for language in scores for file in language.files)],
        title=f"Run {run.folder.resolve().name}",
        run=run,
        pairings=list(_pairings(run)),
        curves=curve_figures(run),
        is_srl=is_srl,
        scores=scores,
    )
    return [f"no scores for {s.language}: {s.problem}" for s in scores if s.problem]


def _pairings(
    run: RunFiles,
) -> Iterator[tuple[dict[str, Any], list[LabelEvidence], LabelSpace | None]]:
    """Gives each link with its evidence, and with its rows' geometry unless a start made that."""
    if run.record is not None:
        for index, link in enumerate(run.record.links):
            space = None if run.had_start else LabelSpace(run.record, index)
            yield link, list_evidence(link), space
