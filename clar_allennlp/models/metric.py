"""The CoNLL-2009 score for each language, as an AllenNLP metric."""

from collections import defaultdict
from collections.abc import Mapping

from allennlp.training.metrics import Metric

from clar_allennlp.compat.distributed import from_every_process
from clar_allennlp.corpus import Frame
from clar_allennlp.corpus.sentence import ROLE_JOINER
from clar_allennlp.files import UserError
from clar_allennlp.scoring import Scorer

# Even a head that learnt from ten sentences knows the roles of most arguments in its corpus.
_LEAST_KNOWN_SHARE = 0.1
_TELLING_ARGUMENTS = 20


class SemanticScore(Metric):
    """
    Adds up the semantic score and its parts, for each language apart.

    # Parameters

    role_labels : Each language's role labels. Gold data with other roles is refused, since its
        score of 0 would say nothing about the model.
    """

    def __init__(self, role_labels: Mapping[str, list[str]]) -> None:
        self._roles = {
            language: {role for label in labels for role in label.split(ROLE_JOINER)}
            for language, labels in role_labels.items()
        }
        self._scorers: dict[str, Scorer] = defaultdict(Scorer)

    def __call__(self, language: str, gold: list[Frame], system: list[Frame]) -> None:
        """Counts one sentence's gold and predicted frames."""
        self._scorers[language].add(gold, system)

    def get_metric(self, reset: bool) -> dict[str, float]:
        """Returns this process's F1 for the progress bar or, with `reset`, all rates of all."""
        if not reset:
            return {f"{name}_semantic_f1": s.semantic.f1 for name, s in self._scorers.items()}
        totals: dict[str, Scorer] = defaultdict(Scorer)
        for scorers in from_every_process(self._scorers):
            for language, scorer in scorers.items():
                totals[language].update(scorer)
        self.reset()
        metrics = {}
        for language, scorer in sorted(totals.items()):
            self._refuse_other_roles(language, scorer)
            for name, tally in (("semantic", scorer.semantic), ("argument", scorer.arguments)):
                for rate in ("precision", "recall", "f1"):
                    metrics[f"{language}_{name}_{rate}"] = getattr(tally, rate)
            metrics[f"{language}_sense_accuracy"] = scorer.senses.recall
            metrics[f"{language}_roleset_accuracy"] = scorer.rolesets.recall
        return metrics

    def reset(self) -> None:
        self._scorers = defaultdict(Scorer)

    def _refuse_other_roles(self, language: str, scorer: Scorer) -> None:
        gold = {role: tally.gold for role, tally in scorer.labels.items() if tally.gold}
        total = sum(gold.values())
        known = {name: sum(gold.get(r, 0) for r in roles) for name, roles in self._roles.items()}
        best = max(known, key=known.__getitem__)
        fits_another = known[best] > total / 2
        if known[language] >= _LEAST_KNOWN_SHARE * total:
            return
        if fits_another or total >= _TELLING_ARGUMENTS:
            advice = f'. They are those of {best}: name the file as \'{{"{best}": "FILE"}}\''
            raise UserError(
                f"the file was scored as {language}, but only {known[language]} of its {total} "
                f"arguments have a role that the model knows in {language}. Its commonest roles "
                f"are {', '.join(list(gold)[:3])}{advice if fits_another else ''}"
            )
