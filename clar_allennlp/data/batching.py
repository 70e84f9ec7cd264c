"""Batches of one language and of similar length, in a chosen mix of languages."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Optional

from allennlp.common.checks import ConfigurationError
from allennlp.data import BatchSampler, DataLoader, DatasetReader, Instance
from allennlp.data.data_loaders import MultiProcessDataLoader
from more_itertools import divide

from clar_allennlp.compat.distributed import from_every_process

_TREEBANK = ":treebank"
_LENGTH_NOISE = 0.1  # so that a sentence meets other neighbours in each pass


def _lengths_by_stream(instances: Sequence[Instance]) -> dict[str, dict[int, int]]:
    lengths: dict[str, dict[int, int]] = defaultdict(dict)
    for index, instance in enumerate(instances):
        example = instance["examples"].metadata
        stream = example.language + ("" if "roles" in example.teaches else _TREEBANK)
        lengths[stream][index] = len(instance["tokens"])
    return lengths


@dataclass
class Mix:
    """See `PolyglotDataLoader`."""

    weights: dict[str, float] | None
    factors: dict[str, float]
    first_epochs: dict[str, int]

    def at(self, epoch: int, sizes: dict[str, int]) -> dict[str, float]:
        """The weight of each stream that has started."""
        languages = [stream for stream in sizes if not stream.endswith(_TREEBANK)]
        base = self.weights or {language: math.sqrt(sizes[language]) for language in languages}
        if any(base.get(language, 0) <= 0 for language in languages):
            raise ConfigurationError(f"`mix` needs a positive weight for each of {languages}.")
        weights = {}
        for stream in sizes:
            language = stream.removesuffix(_TREEBANK)
            if language in languages and self.first_epochs.get(stream, 0) <= epoch:
                weights[stream] = base[language] * self.factors.get(stream, 1)
        if not weights:
            raise ConfigurationError(f"`first_epochs` leaves no data for epoch {epoch}.")
        return weights


class _AgreeingSampler(BatchSampler):
    """Gives every process the same number of batches, since AllenNLP drops any surplus."""

    def __init__(self, batch_size: int) -> None:
        self._batch_size = batch_size
        self._count: int | None = None

    def get_batch_size(self) -> int:
        return self._batch_size

    def get_num_batches(self, instances: Sequence[Instance]) -> int:
        if self._count is None:
            self._count = max(from_every_process(self._own_count(instances)))
        return self._count

    def _own_count(self, instances: Sequence[Instance]) -> int:
        return math.ceil(len(instances) / self._batch_size)


class SortedSampler(_AgreeingSampler):
    """Every sentence once, shortest first."""

    def get_batch_indices(self, instances: Sequence[Instance]) -> Iterator[list[int]]:
        order = sorted(range(len(instances)), key=lambda i: len(instances[i]["tokens"]))
        parts = map(list, divide(self.get_num_batches(instances), order))
        return (part for part in parts if part)


class MixedSampler(_AgreeingSampler):
    """Each language is an endless stream of shuffled passes, from which an epoch draws."""

    def __init__(
        self,
        batch_size: int,
        mix: Mix,
        min_batches: int,
        batches: int | None,
    ) -> None:
        super().__init__(batch_size)
        self._mix = mix
        self._epoch = 0  # right after recovery too, as the trainer runs through the skipped epochs
        self._min_batches = min_batches
        self._batches = batches
        self._random = random.Random(random.getrandbits(64))
        self._streams: dict[str, Iterator[list[int]]] = {}

    def _own_count(self, instances: Sequence[Instance]) -> int:
        labelled = [
            instance for instance in instances if "roles" in instance["examples"].metadata.teaches
        ]
        return self._batches or max(super()._own_count(labelled), self._min_batches)

    def get_batch_indices(self, instances: Sequence[Instance]) -> Iterator[list[int]]:
        lengths = _lengths_by_stream(instances)
        if not self._streams:
            self._streams = {name: self._passes(own) for name, own in lengths.items()}
        weights = self._mix.at(self._epoch, {name: len(own) for name, own in lengths.items()})
        self._epoch += 1
        drawn = dict.fromkeys(weights, 0)
        for _ in range(self.get_num_batches(instances)):
            # Taking the language that is furthest behind spreads each one evenly.
            language = min(weights, key=lambda name: (drawn[name] + 0.5) / weights[name])
            drawn[language] += 1
            yield next(self._streams[language])

    def _passes(self, lengths: dict[int, int]) -> Iterator[list[int]]:
        count = math.ceil(len(lengths) / self._batch_size)
        while True:
            noise = self._random.uniform
            order = sorted(lengths, key=lambda i: lengths[i] * (1 + noise(-1, 1) * _LENGTH_NOISE))
            batches = [list(part) for part in divide(count, order)]
            self._random.shuffle(batches)
            yield from batches


@DataLoader.register("polyglot")
class PolyglotDataLoader(MultiProcessDataLoader):
    """
    # Parameters

    training : Mix and shuffle. Otherwise each sentence comes once, and the rest is ignored.
    mix : Each language's share of the batches. By default, the square root of its size.
    factors, first_epochs : For a language `fi`, or its treebank `fi:treebank`, a factor on the
        language's share, and the epoch (from 0) in which it joins.
    batches_per_epoch : By default as many as a pass over the labelled data would take, and at least
        `min_batches_per_epoch`.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: Any,
        batch_size: int = 16,
        training: bool = False,
        mix: Optional[dict[str, float]] = None,
        factors: Optional[dict[str, float]] = None,
        first_epochs: Optional[dict[str, int]] = None,
        batches_per_epoch: Optional[int] = None,
        min_batches_per_epoch: int = 1,
    ) -> None:
        sampler: BatchSampler = SortedSampler(batch_size)
        if training:
            schedule = Mix(mix, factors or {}, first_epochs or {})
            sampler = MixedSampler(batch_size, schedule, min_batches_per_epoch, batches_per_epoch)
        super().__init__(reader, data_path, batch_sampler=sampler)
