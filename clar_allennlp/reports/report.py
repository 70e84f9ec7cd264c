"""The page of `clar report`."""

from typing import Any

from clar_allennlp.files import StrPath, UserError
from clar_allennlp.reports.curves import curve_figures
from clar_allennlp.reports.label_space import LabelSpace
from clar_allennlp.reports.pages import write_page
from clar_allennlp.reports.role_scores import score_roles
from clar_allennlp.reports.runs import RunFiles


def write_report(folder: StrPath, output: StrPath, gold: dict[str | None, Any]) -> list[str]:
    """`gold` is as in `score_roles`. Returns what kept parts off the page, which says so too."""
    run = RunFiles(folder)
    is_srl = run.model_type == "polyglot_srl"
    if gold and not is_srl:
        raise UserError(
            f"{folder}: --gold needs a polyglot_srl model, and this is {run.model_type}"
        )
    scores = score_roles(run, gold) if is_srl else []
    record = run.record
    write_page(
        "report.html",
        output,
        [folder, *(file for language in scores for file in language.files)],
        title=f"Run {run.folder.resolve().name}",
        run=run,
        spaces=[LabelSpace(record, index) for index in range(len(record.links))] if record else [],
        curves=curve_figures(run),
        is_srl=is_srl,
        scores=scores,
    )
    return [f"no scores for {s.language}: {s.problem}" for s in scores if s.problem]
