"""The CoNLL-2009 score for each language, as an AllenNLP metric."""

from collections import defaultdict

from allennlp.training.metrics import Metric

from clar_allennlp.compat.distributed import from_every_process
from clar_allennlp.corpus import Frame
from clar_allennlp.scoring import Scorer


class SemanticScore(Metric):
    def __init__(self) -> None:
        self._scorers: dict[str, Scorer] = defaultdict(Scorer)

    def __call__(self, language: str, gold: list[Frame], system: list[Frame]) -> None:
        self._scorers[language].add(gold, system)

    def get_metric(self, reset: bool) -> dict[str, float]:
        """Brief and local for the progress bar; whole and global at the end of an epoch."""
        if not reset:
            return {f"{name}_semantic_f1": s.semantic.f1 for name, s in self._scorers.items()}
        totals: dict[str, Scorer] = defaultdict(Scorer)
        for scorers in from_every_process(self._scorers):
            for language, scorer in scorers.items():
                totals[language].update(scorer)
        self.reset()
        metrics = {}
        for language, scorer in sorted(totals.items()):
            for name, tally in (("semantic", scorer.semantic), ("argument", scorer.arguments)):
                for rate in ("precision", "recall", "f1"):
                    metrics[f"{language}_{name}_{rate}"] = getattr(tally, rate)
            metrics[f"{language}_sense_accuracy"] = scorer.senses.recall
            metrics[f"{language}_roleset_accuracy"] = scorer.rolesets.recall
        return metrics

    def reset(self) -> None:
        self._scorers = defaultdict(Scorer)
