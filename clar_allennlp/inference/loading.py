"""
Picks the engine that runs a model, or an encoder alone.

torch is imported only for a GPU, or where the cache has no export.
"""

import hashlib
from contextlib import ExitStack, suppress
from pathlib import Path

from clar_allennlp.compat.devices import choose_device
from clar_allennlp.files import StrPath, UserError
from clar_allennlp.files.identity import quick_digest
from clar_allennlp.files.unpacking import finished_archive
from clar_allennlp.inference.engine import Engine
from clar_allennlp.inference.exports import store
from clar_allennlp.inference.exports.cached import cached_engine, cached_vectors
from clar_allennlp.inference.exports.layout import (
    ENCODER_FOLDER,
    ENCODER_MANIFEST,
    MODEL_MANIFEST,
    is_export,
)
from clar_allennlp.inference.onnx_engine import OnnxEngine
from clar_allennlp.inference.onnx_vectors import OnnxWordVectors
from clar_allennlp.inference.word_vectors import WordVectors


def load_engine(archive: StrPath, device: str | None = None, fast: bool = False) -> Engine:
    """
    Returns an engine for a trained model: ONNX Runtime on a CPU where it can, and else torch.

    # Parameters

    archive : A `model.tar.gz` or its URL, a finished run's folder, or a folder of `clar export`.
    device : "cpu" or "cuda:N". By default, a GPU if one works.
    fast : Run the encoder in 8 bits, on a CPU, which costs a little accuracy.
    """
    if fast and device not in (None, "cpu"):
        raise UserError("--fast runs on a CPU: leave it out, or pass --device cpu")
    path = local_archive(archive)
    if is_export(path):
        if device not in (None, "cpu"):
            raise UserError(f"{archive}: an export runs on a CPU; for {device}, use its archive")
        return OnnxEngine(path, OnnxWordVectors(path / ENCODER_FOLDER, fast))
    device = choose_device("cpu" if fast else device)
    if device != "cpu" or path.is_dir():
        from clar_allennlp.inference.exports.first_use import quickest_engine
        from clar_allennlp.inference.torch_engine import TorchEngine

        return quickest_engine(TorchEngine.load(path, device), None, fast)
    digest = archive_digest(path)
    entry = store.entry_path("model", digest)
    return cached_engine(entry, fast) or _export_on_first_use(path, digest, entry, fast)


def _export_on_first_use(path: Path, digest: str, entry: Path, fast: bool) -> Engine:
    with ExitStack() as stack:
        with suppress(OSError):  # the export will meet that too, and tell of it
            stack.enter_context(store.turn_to_make(entry))
        if engine := cached_engine(entry, fast):  # another process made it meanwhile
            return engine
        from clar_allennlp.inference.exports.first_use import quickest_engine
        from clar_allennlp.inference.torch_engine import TorchEngine

        loaded = TorchEngine.load(path, "cpu")
        is_unchanged = archive_digest(path) == digest
        return quickest_engine(loaded, entry if is_unchanged else None, fast)


def local_archive(archive: StrPath) -> Path:
    """Returns the file or the folder that an ARCHIVE argument means. A URL is downloaded once."""
    if "://" in str(archive):
        from clar_allennlp.data.corpus_files import local_path

        archive = local_path(str(archive))
    return finished_archive(archive)


def archive_digest(path: Path) -> str:
    """Returns a hash of a packed archive, of an export, or of the files directly in a folder."""
    if not path.is_dir():
        return quick_digest(path)
    files = sorted(filter(Path.is_file, path.iterdir()))
    if is_export(path):  # its manifests hold the digests of the rest
        files = [path / MODEL_MANIFEST, path / ENCODER_FOLDER / ENCODER_MANIFEST]
    return hashlib.sha256(" ".join(map(quick_digest, files)).encode()).hexdigest()


def load_word_vectors(name: str, layers: int | None, device: str | None = None) -> WordVectors:
    """Returns the vectors of a Hugging Face encoder, by default at two thirds of its depth."""
    device = choose_device(device)
    entry = store.entry_path("linker", name, layers)
    if device == "cpu" and (vectors := cached_vectors(entry)):
        return vectors
    from clar_allennlp.inference.exports.first_use import quickest_vectors
    from clar_allennlp.inference.torch_engine import TorchWordVectors
    from clar_allennlp.modules.word_encoder import WordEncoder

    try:
        encoder = WordEncoder(name, layers).requires_grad_(False)
    except ValueError as error:
        raise UserError(str(error)) from None
    if device != "cpu":
        return TorchWordVectors(encoder.to(device))
    return quickest_vectors(encoder, entry)
