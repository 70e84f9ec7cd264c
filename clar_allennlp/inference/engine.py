"""What a `Labeller` needs of whatever runs the network."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from more_itertools import map_reduce

from clar_allennlp.corpus import Sentence
from clar_allennlp.decoding.example import Example, InputRules
from clar_allennlp.decoding.label_set import LabelSet
from clar_allennlp.inference.word_vectors import WordVectors
from clar_allennlp.text.similar_lengths import similar_lengths

_BATCH_WORDS, _BATCH_PADDING = 4_000, 400


class Engine(Protocol):
    """Runs one trained model."""

    @property
    def label_sets(self) -> dict[str, LabelSet]:
        """The model's label sets, by name."""

    @property
    def default_labels(self) -> str | None:
        """The label set for a language that the model never saw."""

    @property
    def rules(self) -> InputRules:
        """Which of a sentence's columns the model reads."""

    @property
    def word_vectors(self) -> WordVectors | None:
        """The model's frozen encoder, if it has one."""

    def label(self, examples: Sequence[Example]) -> list[Sentence]:
        """Returns a copy of each example's sentence, which has words, with predicted frames."""


def example_batches(examples: Sequence[Example]) -> Iterator[list[int]]:
    """Yields the examples' indices in batches of one label set and of similar length."""
    for indices in map_reduce(range(len(examples)), lambda i: examples[i].label_set).values():
        lengths = {index: len(examples[index].sentence.words) for index in indices}
        yield from similar_lengths(lengths, _BATCH_WORDS, _BATCH_PADDING)
