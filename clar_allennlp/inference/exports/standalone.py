"""Writes the folder of `clar export`."""

from pathlib import Path

from clar_allennlp.files import StrPath, UserError, atomic_path
from clar_allennlp.inference.archives import read_record
from clar_allennlp.inference.exports.encoder import export_encoder
from clar_allennlp.inference.exports.layout import ENCODER_FOLDER, NotExportable, is_export
from clar_allennlp.inference.exports.network import export_network, transformer_of
from clar_allennlp.inference.onnx_vectors import OnnxWordVectors
from clar_allennlp.inference.torch_engine import TorchEngine


def export_archive(archive: StrPath, output: StrPath) -> None:
    """
    Writes a model as a folder that labels without torch, AllenNLP or a network connection.

    # Parameters

    archive : A `model.tar.gz`, or the folder of a finished run.
    output : A new or empty folder. It appears whole or not at all.
    """
    target = Path(output).expanduser()
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        kind = "an earlier export" if is_export(target) else "something else"
        raise UserError(f"{output}: {kind} is there; remove it, or name a new folder")
    engine = TorchEngine.load(archive, "cpu")
    try:
        encoder = transformer_of(engine).encoder
        with atomic_path(target) as staged:
            (staged / ENCODER_FOLDER).mkdir(parents=True)
            export_encoder(encoder, staged / ENCODER_FOLDER)
            export_network(engine, OnnxWordVectors(staged / ENCODER_FOLDER), staged)
            if record := read_record(archive):  # `clar project` renames roles by its pairs
                record.write(staged)
    except NotExportable as error:
        raise UserError(
            f"{archive}: this model can't be exported, because {error}. "
            "`clar bundle` makes an archive that needs no network"
        ) from None
