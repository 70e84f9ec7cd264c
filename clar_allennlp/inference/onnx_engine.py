"""Runs an exported model on ONNX Runtime. It needs neither torch nor AllenNLP."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy

from clar_allennlp.compat.onnx_runtime import Graph
from clar_allennlp.corpus import Sentence
from clar_allennlp.decoding.example import Example
from clar_allennlp.decoding.frames import label_batch
from clar_allennlp.decoding.scores import FrameQuery, FrameScores, WordScores
from clar_allennlp.inference.engine import example_batches
from clar_allennlp.inference.exports.layout import (
    ModelManifest,
    checked,
    named_arrays,
    network_files,
)
from clar_allennlp.inference.threads import in_threads
from clar_allennlp.inference.word_vectors import WordVectors

Arrays = dict[str, numpy.ndarray]  # by their names in a graph, such as `words.mask`


class OnnxEngine:
    """
    An `Engine` for an exported model. Several threads may use it at once.

    # Parameters

    folder : Holds the model's manifest and graphs. They are read at once.
    vectors : The model's encoder.
    """

    def __init__(self, folder: Path, vectors: WordVectors) -> None:
        manifest = ModelManifest.read(folder)
        self.label_sets = {labels.name: labels for labels in manifest.label_sets}
        self.default_labels = manifest.default_labels
        self.rules = manifest.rules
        self.word_vectors = vectors if manifest.is_frozen else None
        self._vectors = vectors
        self._graphs = {
            name: [Graph(checked(file, manifest.digests)) for file in network_files(folder, number)]
            for number, name in enumerate(self.label_sets)
        }

    def label(self, examples: Sequence[Example]) -> list[Sentence]:
        vectors = self._vectors([example.sentence.words for example in examples])

        def label(indices: list[int]) -> list[tuple[int, Sentence]]:
            batch = [examples[index] for index in indices]
            labels = self.label_sets[batch[0].label_set]
            words = self.read_words(batch, [vectors[index] for index in indices])
            score_frames = partial(self.read_frames, labels.name, words)
            answers = label_batch(batch, labels, _scores(WordScores, words), score_frames)
            return list(zip(indices, answers, strict=True))

        parts = in_threads(label, list(example_batches(examples)))
        answers = dict(answer for part in parts for answer in part)
        return [answers[index] for index in range(len(examples))]

    def read_words(self, batch: Sequence[Example], vectors: Sequence[numpy.ndarray]) -> Arrays:
        """
        Runs `Network.read_words` on examples of one label set, whose `vectors` are each
        (words, width). Its two results are returned under the names `words` and `scores`.
        """
        lengths = numpy.array([len(own) for own in vectors])
        mask = numpy.arange(lengths.max()) < lengths[:, None]
        padded = numpy.zeros((*mask.shape, vectors[0].shape[1]), numpy.float32)
        for row, own in enumerate(vectors):
            padded[row, : len(own)] = own
        labels = self.label_sets[batch[0].label_set]
        given = labels.syntax and labels.syntax.given(batch, mask.shape[1])
        arguments = {"vectors": padded, "mask": mask, "given": given}  # as that method names them
        return self._graphs[labels.name][0](named_arrays(arguments))

    def read_frames(self, label_set: str, words: Arrays, query: FrameQuery) -> FrameScores:
        """Runs `Network.read_frames` on what `read_words` returned."""
        outputs = self._graphs[label_set][1](words | named_arrays(query, "query"))
        return _scores(FrameScores, outputs)


def _scores(kind: Any, outputs: Arrays) -> Any:
    return kind(*(outputs.get(f"scores.{field}") for field in kind._fields))
