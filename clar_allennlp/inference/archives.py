"""Opens archives for this package's commands, and makes them self-contained."""

import json
import pickle
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from gzip import BadGzipFile
from pathlib import Path

from allennlp.common.checks import ConfigurationError
from allennlp.common.file_utils import cached_path
from allennlp.models.archival import Archive, extracted_archive, get_weights_path, load_archive
from allennlp.modules.token_embedders import PretrainedTransformerEmbedder

import clar_allennlp.models.parts  # noqa: F401
from clar_allennlp.clar.record import Record
from clar_allennlp.compat.archives import packed_archive
from clar_allennlp.compat.encoders import BUNDLED_ENCODER
from clar_allennlp.files import StrPath, UserError, atomic_output
from clar_allennlp.models.polyglot_srl import PolyglotSrl
from clar_allennlp.modules.transformer_embedder import TransformerWordEmbedder

_DAMAGE = (
    tarfile.TarError,
    BadGzipFile,
    zlib.error,
    EOFError,
    pickle.UnpicklingError,
    RuntimeError,
)


@contextmanager
def _unpacked(path: StrPath) -> Iterator[Path]:
    """The files of an archive or a run's folder. What is wrong with them becomes a UserError."""
    try:
        packed = cached_path(packed_archive(path))
        with nullcontext(packed) if Path(packed).is_dir() else extracted_archive(packed) as folder:
            yield Path(folder).resolve()
    except _DAMAGE as error:
        cause = str(error) or "a file in it is cut short"
        raise UserError(f"{path}: this is not a whole, plain model archive: {cause}") from None
    except (ConfigurationError, ValueError) as error:
        raise UserError(f"{path}: {error}") from None


def _load(folder: Path) -> Archive:
    for name, needed in [("config.json", "config.json"), (get_weights_path(folder), "weights.th")]:
        if not (folder / name).is_file():
            raise UserError(f"expected a model of `allennlp train`, but there is no {needed}")
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    if not isinstance(config, dict) or not {"model", "dataset_reader"} <= config.keys():
        raise UserError("expected a model of `allennlp train`, but config.json is of another kind")
    return load_archive(str(folder))


def open_archive(path: StrPath) -> Archive:
    with _unpacked(path) as folder:
        return _load(folder)


def read_record(path: StrPath) -> Record | None:
    """What CLAR did in the training of an archive or a run's folder."""
    with _unpacked(path) as folder:
        return Record.read(folder)


def bundle_archive(path: StrPath, output: StrPath) -> None:
    """Writes the archive again with its transformer's used layers and its tokenizer inside."""
    path = packed_archive(path)
    if Path(path).is_dir():
        raise UserError(f"{path}: there is no model.tar.gz; has the run finished?")
    model = open_archive(path).model
    modules = list(model.modules())
    encoders = [module.encoder for module in modules if isinstance(module, TransformerWordEmbedder)]
    foreign = any(isinstance(module, PretrainedTransformerEmbedder) for module in modules)
    if not isinstance(model, PolyglotSrl) or foreign or len(encoders) > 1:
        raise UserError(
            f"{path}: only polyglot_srl with one `clar.bert`, or static vectors, can be bundled"
        )
    with extracted_archive(path) as folder, atomic_output(output, "wb", inputs=[path]) as file:
        for encoder in encoders:
            encoder.transformer.save_pretrained(Path(folder, BUNDLED_ENCODER))
            encoder.tokenizer.save_pretrained(Path(folder, BUNDLED_ENCODER))
        # Weights hardly compress, so the quickest level loses little.
        with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as archive:
            for member in sorted(Path(folder).iterdir()):
                archive.add(member, arcname=member.name)
