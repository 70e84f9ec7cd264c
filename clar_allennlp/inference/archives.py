"""Opens archives for this package's commands, and makes them self-contained."""

import json
import pickle
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import Archive, get_weights_path, load_archive
from allennlp.modules.token_embedders import PretrainedTransformerEmbedder

import clar_allennlp.models.parts  # noqa: F401
from clar_allennlp.clar.record import Record
from clar_allennlp.data.archive_guards import archive_files
from clar_allennlp.data.stored_encoders import BUNDLED_ENCODER
from clar_allennlp.files import StrPath, UserError, atomic_output
from clar_allennlp.files.unpacking import damaged_archive, finished_archive, is_from_first_release
from clar_allennlp.inference.exports.layout import is_export
from clar_allennlp.models.polyglot_srl import PolyglotSrl
from clar_allennlp.modules.transformer_embedder import TransformerWordEmbedder


@contextmanager
def _unpacked(path: StrPath) -> Iterator[Path]:
    """The files of an archive or a finished run. What is wrong with them becomes a UserError."""
    with archive_files(path) as folder:
        try:
            yield folder
        except (EOFError, pickle.UnpicklingError, RuntimeError) as error:
            raise damaged_archive(path, error) from None
        except (ConfigurationError, ValueError) as error:
            raise UserError(f"{path}: {error}") from None


def _load(folder: Path) -> Archive:
    if is_export(folder):
        raise UserError("an export can only label; give the archive that it was made from")
    for name, needed in [("config.json", "config.json"), (get_weights_path(folder), "weights.th")]:
        if not (folder / name).is_file():
            raise UserError(f"expected a model of `allennlp train`, but there is no {needed}")
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    if not isinstance(config, dict) or not {"model", "dataset_reader"} <= config.keys():
        raise UserError("expected a model of `allennlp train`, but config.json is of another kind")
    return load_archive(str(folder))


def open_archive(path: StrPath) -> Archive:
    """Loads an archive, one at a URL, or a finished run. Any fault in it is a `UserError`."""
    with _unpacked(path) as folder:
        return _load(folder)


def read_record(path: StrPath) -> Record | None:
    """Returns what CLAR did in the training of an archive or a finished run, if anything."""
    with _unpacked(path) as folder:
        return Record.read(folder)


def bundle_archive(path: StrPath, output: StrPath) -> None:
    """Writes the archive again with its transformer's used layers and its tokenizer inside."""
    path = finished_archive(path)
    if Path(path).is_dir():
        raise UserError(f"{path}: this folder has no model.tar.gz")
    model = open_archive(path).model
    modules = list(model.modules())
    embedders = [module for module in modules if isinstance(module, TransformerWordEmbedder)]
    foreign = any(isinstance(module, PretrainedTransformerEmbedder) for module in modules)
    if not isinstance(model, PolyglotSrl) or foreign or len(embedders) > 1:
        raise UserError(
            f"{path}: only polyglot_srl with one `clar.bert`, or static vectors, can be bundled"
        )
    with archive_files(path) as folder, atomic_output(output, "wb", inputs=[path]) as file:
        for embedder in embedders:
            # A fine-tuned encoder is in the archive already, except in version 0.1.0.
            if is_from_first_release(folder) or not embedder.fine_tune:
                embedder.encoder.transformer.save_pretrained(folder / BUNDLED_ENCODER)
                embedder.encoder.tokenizer.save_pretrained(folder / BUNDLED_ENCODER)
        # Weights hardly compress, so the quickest level loses little.
        with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as archive:
            for member in sorted(folder.iterdir()):
                archive.add(member, arcname=member.name)
