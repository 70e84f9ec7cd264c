"""Runs an AllenNLP archive's own model, on a CPU or a GPU."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy
import torch
from allennlp.data import Batch
from allennlp.nn.util import move_to_device

from clar_allennlp.corpus import Sentence
from clar_allennlp.data.reader import PolyglotReader
from clar_allennlp.decoding.example import Example
from clar_allennlp.files import StrPath, UserError
from clar_allennlp.inference.archives import open_archive
from clar_allennlp.inference.engine import example_batches
from clar_allennlp.inference.word_vectors import WordVectors
from clar_allennlp.models.polyglot_srl import PolyglotSrl
from clar_allennlp.modules.transformer_embedder import TransformerWordEmbedder
from clar_allennlp.modules.word_encoder import WordEncoder
from clar_allennlp.text.pieces import Pieces
from clar_allennlp.text.similar_lengths import similar_lengths

_PIECES_AT_ONCE = 4_000


class TorchEngine:
    """
    An `Engine` for any `polyglot_srl` model.

    # Parameters

    model : The trained model, in evaluation mode and on its device.
    reader : The reader that it was trained with.
    """

    def __init__(self, model: PolyglotSrl, reader: PolyglotReader) -> None:
        self.model = model
        self.reader = reader
        self.label_sets = {name: model.label_set(name) for name in model.languages}
        self.default_labels = model.default_labels
        self.rules = reader.rules
        frozen = [embedder for embedder in _transformers(model) if not embedder.fine_tune]
        self.word_vectors: WordVectors | None = None
        if frozen:
            device = next(model.parameters()).device
            self.word_vectors = TorchWordVectors(frozen[0].encoder.to(device))

    @classmethod
    def load(cls, archive: StrPath, device: str) -> "TorchEngine":
        """Opens an archive on "cpu" or "cuda:N"."""
        loaded = open_archive(archive)
        if not isinstance(loaded.model, PolyglotSrl):
            raise UserError(f"{archive}: this is no polyglot_srl model")
        return cls(loaded.model.to(device).eval(), loaded.validation_dataset_reader)

    @torch.no_grad()
    def label(self, examples: Sequence[Example]) -> list[Sentence]:
        answers: dict[int, Sentence] = {}
        device = next(self.model.parameters()).device
        for indices in example_batches(examples):
            batch = Batch([self.reader.example_to_instance(examples[i]) for i in indices])
            for instance in batch:
                self.reader.apply_token_indexers(instance)
            batch.index_instances(self.model.vocab)
            outputs = self.model(**move_to_device(batch.as_tensor_dict(), device))
            answers.update(zip(indices, outputs["sentences"], strict=True))
        return [answers[index] for index in range(len(examples))]


class TorchWordVectors(WordVectors):
    """Gives the vectors of a frozen `WordEncoder`, on whichever device that is."""

    def __init__(self, encoder: WordEncoder) -> None:
        super().__init__(encoder.splitter)
        self.encoder = encoder

    def encode(self, sentences: Sequence[Pieces]) -> list[numpy.ndarray]:
        vectors: dict[int, numpy.ndarray] = {}
        lengths = {index: len(pieces.ids) for index, pieces in enumerate(sentences)}
        for batch in similar_lengths(lengths, _PIECES_AT_ONCE):
            encoded = self.encoder.encode([sentences[index] for index in batch])
            vectors.update(zip(batch, encoded, strict=True))
        return [vectors[index] for index in lengths]

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """The model calls the encoder itself, so a hook has to listen in."""

        def remember(_: WordEncoder, given: tuple[torch.Tensor, ...], output: torch.Tensor) -> None:
            assert self._remembered is not None
            rows = zip(*(tensor.tolist() for tensor in given), output.cpu().numpy(), strict=True)
            for ids, padded_counts, words in rows:
                counts = tuple(filter(None, padded_counts))
                self._remembered[tuple(ids[: sum(counts)]), counts] = words[: len(counts)].copy()

        with super().remembering(), self.encoder.register_forward_hook(remember):
            yield


def _transformers(model: PolyglotSrl) -> list[TransformerWordEmbedder]:
    return [module for module in model.modules() if isinstance(module, TransformerWordEmbedder)]
