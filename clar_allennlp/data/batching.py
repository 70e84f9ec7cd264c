"""Batches of one language and of similar length, in a chosen mix of languages."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Optional

from allennlp.common.checks import ConfigurationError
from allennlp.data import BatchSampler, DataLoader, DatasetReader, Instance
from allennlp.data.data_loaders import MultiProcessDataLoader
from more_itertools import divide

from clar_allennlp.compat.distributed import from_every_process

_TREEBANK = ":treebank"
_SMALL_CORPUS = 1_000  # sentences
_LENGTH_NOISE = 0.1  # so that a sentence meets other neighbours in each pass

Plan = Callable[[int], dict[str, float]]  # for an epoch, the number of batches of each stream


def treebank_of(language: str) -> str:
    """Returns the name of the stream of a language's sentences without roles."""
    return language + _TREEBANK


def _stream_of(instance: Instance) -> str:
    example = instance["examples"].metadata
    return example.language if "roles" in example.teaches else treebank_of(example.language)


class SortedSampler(BatchSampler):
    """Gives every sentence once, the shortest first, in batches of about `batch_size`."""

    def __init__(self, batch_size: int) -> None:
        self._batch_size = batch_size
        self._count: int | None = None

    def get_batch_size(self) -> int:
        return self._batch_size

    def get_num_batches(self, instances: Sequence[Instance]) -> int:
        if self._count is None:  # every process gets as many, since AllenNLP drops any surplus
            self._count = max(from_every_process(math.ceil(len(instances) / self._batch_size)))
        return self._count

    def get_batch_indices(self, instances: Sequence[Instance]) -> Iterator[list[int]]:
        order = sorted(range(len(instances)), key=lambda i: len(instances[i]["tokens"]))
        parts = map(list, divide(self.get_num_batches(instances), order))
        return (part for part in parts if part)


class MixedSampler(BatchSampler):
    """
    Keeps an endless stream of shuffled passes for each language, from which an epoch draws.

    `epoch_at` gives an epoch's number of batches, and each stream's weight among them. `passes`
    gives the number of batches that each stream's sentences make.
    """

    def __init__(
        self,
        batch_size: int,
        epoch_at: Callable[[int], tuple[int, dict[str, float]]],
        passes: Callable[[], dict[str, int]],
    ) -> None:
        self._batch_size = batch_size
        self._epoch_at, self._pass_lengths = epoch_at, passes
        self._epoch = 0  # right after recovery too, as the trainer runs through the skipped epochs
        self._random = random.Random(random.getrandbits(64))
        self._streams: dict[str, Iterator[list[int]]] = {}

    def get_batch_size(self) -> int:
        return self._batch_size

    def get_num_batches(self, instances: Sequence[Instance]) -> int:
        return self._epoch_at(self._epoch)[0]

    def get_batch_indices(self, instances: Sequence[Instance]) -> Iterator[list[int]]:
        if not self._streams:
            lengths: dict[str, dict[int, int]] = defaultdict(dict)
            for index, instance in enumerate(instances):
                lengths[_stream_of(instance)][index] = len(instance["tokens"])
            counts = self._pass_lengths()
            self._streams = {name: self._passes(own, counts[name]) for name, own in lengths.items()}
        count, weights = self._epoch_at(self._epoch)
        self._epoch += 1
        drawn = {name: 0 for name in self._streams if weights.get(name)}
        for _ in range(count):
            # Taking the stream that is furthest behind spreads each one evenly.
            stream = min(drawn, key=lambda name: (drawn[name] + 0.5) / weights[name])
            drawn[stream] += 1
            yield next(self._streams[stream])

    def _passes(self, lengths: dict[int, int], count: int) -> Iterator[list[int]]:
        while True:
            noise = self._random.uniform
            order = sorted(lengths, key=lambda i: lengths[i] * (1 + noise(-1, 1) * _LENGTH_NOISE))
            batches = [list(part) for part in divide(min(count, len(order)), order)]
            self._random.shuffle(batches)
            yield from batches


@DataLoader.register("polyglot")
class PolyglotDataLoader(MultiProcessDataLoader):
    """
    Loads the instances of the `conll2009_polyglot` reader in batches of similar length.

    In training, each batch comes from one stream: a language such as `fi`, or its treebank
    `fi:treebank`. Unless the `schedule` callback plans otherwise, an epoch has as many batches as
    a pass over the sentences with roles, shared by the square root of each language's size.

    # Parameters

    reader, data_path : Given by AllenNLP.
    batch_size : The most sentences in a batch.
    training : Mix and shuffle. Otherwise each sentence comes once, and the rest is ignored.
    mix : Each language's share of the batches, in place of the default or the planned one.
    batches_per_epoch : The length of every epoch, in place of the default or the planned one.
    min_batches_per_epoch : The least that the default length can be.
    small_batch_size : Takes the place of `batch_size` for a language with under 1,000 sentences
        with roles, which learns more from many small steps.
    factors, first_epochs : For a stream, a factor on its share, and the epoch (from 0) in which it
        joins. The checkpoints of format 1 have these in place of a `schedule`.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: Any,
        batch_size: int = 16,
        training: bool = False,
        mix: Optional[dict[str, float]] = None,
        batches_per_epoch: Optional[int] = None,
        min_batches_per_epoch: int = 1,
        small_batch_size: Optional[int] = None,
        factors: Optional[dict[str, float]] = None,
        first_epochs: Optional[dict[str, int]] = None,
    ) -> None:
        self.min_batches = min_batches_per_epoch
        self._sentences_per_batch = batch_size
        self._small_batch_size = small_batch_size or batch_size
        self._mix, self._fixed_length = mix, batches_per_epoch
        self._factors, self._first_epochs = factors or {}, first_epochs or {}
        self._plan: Plan | None = None
        self._sizes: Counter[str] | None = None
        sampler = (
            MixedSampler(batch_size, self._epoch_at, self.batches_in_a_pass)
            if training
            else SortedSampler(batch_size)
        )
        super().__init__(reader, data_path, batch_sampler=sampler)

    def follow(self, plan: Plan) -> None:
        """Takes each epoch's streams, their shares and its length from `plan`."""
        self._plan = plan

    def batches_in_a_pass(self) -> dict[str, int]:
        """Returns how many batches each stream's sentences make."""
        batches = {}
        for stream, size in self.stream_sizes().items():
            is_small = size < _SMALL_CORPUS and not stream.endswith(_TREEBANK)
            batch_size = self._small_batch_size if is_small else self._sentences_per_batch
            batches[stream] = math.ceil(size / batch_size)
        return batches

    def batches_in(self, epoch: int) -> int:
        """Returns the length of an epoch, which counts from 0."""
        return self._epoch_at(epoch)[0]

    def stream_sizes(self) -> Counter[str]:
        """Counts each stream's sentences in the process that has most, so that all agree."""
        if self._sizes is None:
            self._sizes = Counter()
            for own in from_every_process(Counter(map(_stream_of, self.iter_instances()))):
                self._sizes |= own
        return self._sizes

    def _epoch_at(self, epoch: int) -> tuple[int, dict[str, float]]:
        sizes = self.stream_sizes()
        languages = [stream for stream in sizes if not stream.endswith(_TREEBANK)]
        if self._plan is not None:
            weights = self._plan(epoch)
            length = round(sum(weights.values()))
        else:
            roots = {language: math.sqrt(sizes[language]) for language in languages}
            weights = {s: roots.get(s.removesuffix(_TREEBANK), 0.0) for s in sizes}
            sentences = sum(sizes[language] for language in languages)
            length = max(math.ceil(sentences / self._sentences_per_batch), self.min_batches)
        if self._mix is not None:
            if any(self._mix.get(language, 0) <= 0 for language in languages):
                raise ConfigurationError(f"`mix` needs a positive weight for each of {languages}.")
            owners = {stream: stream.removesuffix(_TREEBANK) for stream in weights}
            weights = {
                s: weights[s] / weights[o] * self._mix[o] for s, o in owners.items() if weights[s]
            }
        weights = {
            stream: weight * self._factors.get(stream, 1)
            for stream, weight in weights.items()
            if self._first_epochs.get(stream, 0) <= epoch
        }
        if not any(weights.values()):
            raise ConfigurationError(f"There is no data with roles for epoch {epoch}.")
        return self._fixed_length or length, weights
