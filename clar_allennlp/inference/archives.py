"""Opens archives for this package's commands, and makes them self-contained."""

import importlib
import pickle
import tarfile
from pathlib import Path

from allennlp.common.checks import ConfigurationError
from allennlp.common.file_utils import cached_path
from allennlp.models.archival import Archive, extracted_archive, load_archive
from allennlp.modules.token_embedders import PretrainedTransformerEmbedder

from clar_allennlp.clar.record import Record
from clar_allennlp.compat.encoders import BUNDLED_ENCODER
from clar_allennlp.corpus import StrPath, UserError, atomic_output
from clar_allennlp.models.polyglot_srl import PolyglotSrl
from clar_allennlp.modules.transformer_embedder import TransformerWordEmbedder


def open_archive(path: StrPath) -> Archive:
    """Loads an archive or a run's folder. What is wrong with it becomes a UserError."""
    importlib.import_module("clar_allennlp.plugin")  # which imports this module
    try:
        return load_archive(str(path))
    except (tarfile.TarError, EOFError, pickle.UnpicklingError, RuntimeError) as error:
        raise UserError(f"{path}: this is not a whole, plain model archive: {error}") from None
    except ConfigurationError as error:
        raise UserError(f"{path}: {error}") from None


def read_record(path: StrPath) -> Record | None:
    """What CLAR did in the training of an archive or a run's folder."""
    if Path(path).is_dir():
        return Record.read(path)
    with extracted_archive(cached_path(path)) as folder:
        return Record.read(folder)


def bundle_archive(path: StrPath, output: StrPath) -> None:
    """Writes the archive again with its transformer's used layers and its tokenizer inside."""
    if Path(path).is_dir():
        path = Path(path, "model.tar.gz")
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
