"""Exports a model or an encoder into the cache at its first use, or else leaves it on torch."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from clar_allennlp.files import UserError
from clar_allennlp.files.scratch import scratch_folder
from clar_allennlp.inference.engine import Engine
from clar_allennlp.inference.exports import store
from clar_allennlp.inference.exports.cached import EncoderLink
from clar_allennlp.inference.exports.encoder import export_encoder
from clar_allennlp.inference.exports.layout import NotExportable
from clar_allennlp.inference.exports.network import export_network, transformer_of
from clar_allennlp.inference.onnx_engine import OnnxEngine
from clar_allennlp.inference.onnx_vectors import OnnxWordVectors
from clar_allennlp.inference.torch_engine import TorchEngine, TorchWordVectors
from clar_allennlp.inference.word_vectors import WordVectors
from clar_allennlp.modules.transformer_embedder import TransformerWordEmbedder
from clar_allennlp.modules.word_encoder import WordEncoder

logger = logging.getLogger(__name__)

_VERSIONED_PACKAGES = "allennlp", "clar_allennlp", "torch"  # an entry's name covers their code
_FAILURE = "failure.txt"
_WORTH_A_NOTICE = 10_000_000  # weights


def quickest_engine(engine: TorchEngine, entry: Path | None = None, fast: bool = False) -> Engine:
    """
    Returns a model's ONNX engine, or the given one if there can be none.

    # Parameters

    engine : Runs the model on torch.
    entry : Where to cache the model's export. Without it, only the encoder's is cached.
    fast : Run the encoder in 8 bits.
    """
    embedder = _exportable_embedder(engine)
    if embedder is None:
        if fast:
            logger.warning("This model runs on torch, so --fast changes nothing.")
        return engine
    with _or_else_torch():
        encoder = embedder.encoder
        encoder_entry, vectors = _encoder_export(encoder, embedder.weights_digest())
        with scratch_folder() if entry is None else store.new_entry(entry) as folder:
            exported = export_network(engine, vectors, folder)
            source = embedder.model_name if embedder.model_name == encoder.source else None
            EncoderLink(encoder_entry.name, source, encoder.files_identity).write(folder)
            if fast:
                exported = OnnxEngine(folder, OnnxWordVectors(encoder_entry, fast))
        return exported
    return engine


def quickest_vectors(encoder: WordEncoder, entry: Path) -> WordVectors:
    """Returns a pretrained encoder's vectors on ONNX Runtime, or else on torch."""
    with _or_else_torch():
        encoder_entry, vectors = _encoder_export(encoder, encoder.pretrained_digest())
        with store.new_entry(entry) as folder:
            EncoderLink(encoder_entry.name, encoder.source, encoder.files_identity).write(folder)
        return vectors
    return TorchWordVectors(encoder)


def _exportable_embedder(engine: TorchEngine) -> TransformerWordEmbedder | None:
    """A model with another package's layers stays on torch, since that code might change."""
    model = engine.model
    layers = [layer for network in model.networks.values() for layer in network.modules()]
    if (
        not model.training
        and next(model.parameters()).device.type == "cpu"
        and all(type(layer).__module__.split(".")[0] in _VERSIONED_PACKAGES for layer in layers)
    ):
        with suppress(NotExportable):
            return transformer_of(engine)
    return None


@contextmanager
def _or_else_torch() -> Iterator[None]:
    try:
        yield
    except NotExportable as error:
        logger.warning("This model runs on torch, which is slower, because %s.", error)
    except OSError as error:
        logger.warning("This model runs on torch, since the cache can't be written: %s", error)


def _encoder_export(encoder: WordEncoder, digest: bytes) -> tuple[Path, OnnxWordVectors]:
    """Returns the entry of an encoder with these weights, and its vectors. Models share it."""
    tokenizer = encoder.tokenizer.backend_tokenizer.to_str()
    entry = store.entry_path("encoder", digest, encoder.settings(), tokenizer)
    store.mark_as_used(entry)
    with suppress(UserError):
        return entry, OnnxWordVectors(entry)
    with store.turn_to_make(entry):
        with suppress(UserError):  # another process may have made it meanwhile
            return entry, OnnxWordVectors(entry)
        if (entry / _FAILURE).is_file():
            raise NotExportable((entry / _FAILURE).read_text(encoding="utf-8"))
        if sum(weight.numel() for weight in encoder.parameters()) > _WORTH_A_NOTICE:
            logger.warning("Preparing the encoder for this CPU. Later starts will be quick.")
        try:
            with store.new_entry(entry) as folder:
                export_encoder(encoder, folder)
        except NotExportable as error:  # it would fail as slowly at every start
            with store.new_entry(entry) as folder:
                (folder / _FAILURE).write_text(str(error), encoding="utf-8")
            raise
        return entry, OnnxWordVectors(entry)
