"""Decides where a model's encoder is loaded from: from its archive, or from where it began."""

import hashlib
from pathlib import Path

from clar_allennlp.compat.distributed import rank
from clar_allennlp.compat.encoders import save_without_weights
from clar_allennlp.compat.own_archives import EXTRAS_FOLDER
from clar_allennlp.files import atomic_path
from clar_allennlp.files.unpacking import has_finished, is_from_first_release

BUNDLED_ENCODER = "encoder"  # the folder that `clar bundle` adds to an archive


def encoder_source(model_name: str, serialization_dir: str | None, frozen: bool = False) -> str:
    """
    Returns the archive's own copy of the encoder where it has one, and else `model_name`.

    # Parameters

    model_name : The encoder's name on the hub or its folder, as the config gives it.
    serialization_dir : The folder of the run or of the unpacked archive.
    frozen : Whether the encoder's pretrained weights are needed, which only a bundle holds.
    """
    if not serialization_dir:
        return model_name
    folder = Path(serialization_dir)
    copies = [folder / BUNDLED_ENCODER]
    if not frozen and _holds_a_trained_model(folder):
        copies.append(_fine_tuned_copy(model_name, folder))
    return next((str(copy) for copy in copies if copy.is_dir()), model_name)


def keep_for_the_archive(model_name: str, serialization_dir: str | None) -> None:
    """Copies the config and tokenizer of an encoder that is about to be fine-tuned into its run."""
    if serialization_dir and rank() == 0 and not is_from_first_release(serialization_dir):
        copy = _fine_tuned_copy(model_name, Path(serialization_dir))
        if not copy.exists() and not _holds_a_trained_model(Path(serialization_dir)):
            with atomic_path(copy) as staged:
                save_without_weights(model_name, staged)


def _holds_a_trained_model(folder: Path) -> bool:
    return (folder / "weights.th").is_file() or has_finished(folder)


def _fine_tuned_copy(model_name: str, folder: Path) -> Path:
    return folder / EXTRAS_FOLDER / f"encoder-{hashlib.sha256(model_name.encode()).hexdigest()[:8]}"
