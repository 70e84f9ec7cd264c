"""Matching for AllenNLP's `multitask` model, where heads may share one label namespace."""

from collections import Counter
from dataclasses import replace
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.training import GradientDescentTrainer
from more_itertools import map_reduce

from clar_allennlp.clar.heads import Head, LabelCounts, count_labels
from clar_allennlp.clar.matchers import Matcher, Pair, WeightMatcher
from clar_allennlp.compat.distributed import from_every_process


@Matcher.register("task_weights")
class TaskWeightMatcher(WeightMatcher):
    """
    AllenNLP's classification readers put all labels in the namespace `labels`, so each head has
    rows for the other tasks' labels too. Here a head takes part with only the labels of the task
    that has its `name`.
    """

    def match(
        self, source: Head, target: Head, counts: LabelCounts, trainer: GradientDescentTrainer
    ) -> list[Pair]:
        instances: Any = (i for i in trainer.data_loader.iter_instances() if "task" in i.fields)
        tasks = map_reduce(instances, lambda instance: instance["task"].metadata)
        by_task: LabelCounts = {}
        for head in (source, target):
            own = count_labels(tasks.get(head.name, []))[head.namespace]
            by_task[head.name] = sum(from_every_process(own), Counter())
            if not by_task[head.name]:
                raise ConfigurationError(
                    f"CLAR: a head's `name` must be its task, and {head.name!r} is none of: "
                    f"{', '.join(tasks)}."
                )
        source, target = (replace(head, namespace=head.name) for head in (source, target))
        return super().match(source, target, by_task, trainer)
