"""Labels gold files with a run's model, for the F1 and the confusions of each role."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy
from markupsafe import Markup

from clar_allennlp.files import UserError
from clar_allennlp.reports.figures import heat_map, heat_map_size, new_axes, to_svg
from clar_allennlp.reports.runs import RunFiles
from clar_allennlp.scoring import Scorer

_CONFUSED_ROLES = 14  # the most frequent get a row and a column; the rest share one


@dataclass
class RoleScores:
    """Holds how a model's answers on one language's gold files scored, role by role."""

    language: str
    files: list[str]
    scorer: Scorer
    problem: str | None = None  # why nothing was scored

    def mistaken_for(self, role: str) -> list[tuple[str, int]]:
        """Lists the two other roles that a gold role was most often given, with their counts."""
        counts = self.scorer.confusions.items()
        wrong = {
            given: n for (gold, given), n in counts if gold == role and given and given != role
        }
        return Counter(dict(sorted(wrong.items()))).most_common(2)

    def confusion_figure(self) -> Markup:
        """Draws a heat map with a row for each gold role and a column for each predicted one."""
        roles = list(self.scorer.labels)
        names = [*roles[:_CONFUSED_ROLES], *["(other)"] * (len(roles) > _CONFUSED_ROLES), "(none)"]
        places: dict[str | None, int] = {r: min(i, _CONFUSED_ROLES) for i, r in enumerate(roles)}
        places[None] = len(names) - 1
        counts = numpy.zeros((len(names), len(names)), dtype=int)
        for (gold, given), count in self.scorer.confusions.items():
            counts[places[gold], places[given]] += count
        shares = counts / counts.sum(1, keepdims=True).clip(min=1)
        texts = [[str(count or "") for count in row] for row in counts]
        with new_axes(*heat_map_size(*counts.shape)) as axes:
            heat_map(axes, shares, names, names, texts=texts)
            axes.set(xlabel="predicted", ylabel="gold")
            return to_svg(axes, f"Confusions between the roles of {self.language}")


def score_roles(run: RunFiles, gold: dict[str | None, Any]) -> list[RoleScores]:
    """
    Labels gold files with a run's model, with the predicates given, and scores each language.

    # Parameters

    run : A run of a `polyglot_srl` model.
    gold : Maps a language, or None for the run's target, to files as the reader takes them. If it
        is empty, the run's dev files serve, and trouble with those or with the model is no error
        but the `problem` of the result.
    """
    files = gold or run.config.get("validation_data_path") or {}
    if not files:
        return []
    from clar_allennlp.inference.beside_gold import beside_gold
    from clar_allennlp.inference.labeller import Labeller

    load_labeller = cache(Labeller.load)
    results = []
    for name, entries in (files if isinstance(files, dict) else {None: files}).items():
        language = name or run.config["dataset_reader"].get("target")
        if language is None:
            raise UserError("this run has no target, so name the language: --gold LANGUAGE=FILE")
        scores = RoleScores(language, _paths(entries), Scorer())
        try:
            for frames in beside_gold(load_labeller(run.folder), language, entries):
                scores.scorer.add(*frames)
        except (UserError, OSError) as error:
            if gold:
                raise
            scores.problem = str(error)
        results.append(scores)
    return results


def _paths(entries: Any) -> list[str]:
    listed = entries if isinstance(entries, list) else [entries]
    return [entry["path"] if isinstance(entry, dict) else entry for entry in listed]
