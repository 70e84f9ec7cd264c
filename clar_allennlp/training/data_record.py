"""Records which data a run started with, so that it is never continued on other data."""

import json
from copy import deepcopy
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.file_utils import cached_path
from allennlp.training.util import make_vocab_from_params

from clar_allennlp.compat.own_archives import EXTRAS_FOLDER
from clar_allennlp.files import UserError, atomic_output, check_format_version
from clar_allennlp.files.fingerprints import data_files, file_digest, missing_files
from clar_allennlp.files.scratch import scratch_folder
from clar_allennlp.files.unpacking import DATA_RECORD
from clar_allennlp.training.migration import drop_self_training

FORMAT_VERSION = 1


def record_data(config: dict[str, Any], run: Path) -> None:
    """Writes the digest of each corpus, vector file and other file that the config names."""
    # No long download may delay the report of a missing corpus.
    download = not missing_files(config)
    names = [name for name in data_files(config) if download or "://" not in name]
    digests = {name: digest for name in names if (digest := _digest(name))}
    with atomic_output(run / DATA_RECORD) as file:
        json.dump({"format_version": FORMAT_VERSION, "sha256": digests}, file, indent=1)


def refuse_changed_data(config: dict[str, Any], run: Path) -> None:
    """Raises a `ConfigurationError` if the data is not what the run in this folder began with."""
    if not (run / "vocabulary").is_dir():
        return  # it never got as far as a model
    if (run / DATA_RECORD).exists():
        recorded = _read_record(run / DATA_RECORD)
        now = {name: _digest(name) for name in recorded}
        faults = [
            f"{name} has changed" if digest else f"{name} is missing"
            for name, digest in now.items()
            if digest != recorded[name]
        ]
    else:
        faults = _vocabulary_faults(config, run)
    if faults:
        raise ConfigurationError(
            f"The run in {run} can't be recovered, since its data is not what it began with: "
            f"{'; '.join(faults)}. Put the old data back, or train into another folder."
        )


def _digest(name: str) -> str | None:
    path = Path(cached_path(name) if "://" in name else name).expanduser()
    return file_digest(path) if path.is_file() else None


def _read_record(path: Path) -> dict[str, str]:
    try:
        record = {**json.loads(path.read_text(encoding="utf-8"))}
    except (ValueError, TypeError) as error:
        raise UserError(f"{path}: the file is damaged ({error})") from None
    check_format_version(str(path), record.get("format_version"), FORMAT_VERSION)
    return record["sha256"]


def _vocabulary_faults(config: dict[str, Any], run: Path) -> list[str]:
    """Version 0.1.0 recorded no digests. Its weights fit only the vocabulary that it stored."""
    config, namespaces = deepcopy(config), "*.txt"
    if drop_self_training(config, run):
        del config["vocabulary"]
        namespaces = "*_labels.txt"  # to which the dropped files added nothing
    with scratch_folder() as folder:
        make_vocab_from_params(Params(deepcopy(config)), folder)
        changed = [
            stored.stem
            for stored in sorted((run / "vocabulary").glob(namespaces))
            if stored.stem != "non_padded_namespaces"
            and not _same_entries(stored, folder / "vocabulary" / stored.name)
        ]
    if not changed:
        return []
    started = (run / "vocabulary").stat().st_mtime
    names = data_files({"train_data_path": config["train_data_path"]})
    newer = [n for n in names if Path(n).is_file() and Path(n).stat().st_mtime > started]
    return [f"the vocabulary of {', '.join(newer or names)} differs in {', '.join(changed)}"]


def _same_entries(stored: Path, rebuilt: Path) -> bool:
    old, new = (path.read_bytes() if path.exists() else b"" for path in (stored, rebuilt))
    # Static vectors add the words of their files after those of the corpora.
    has_vectors = (stored.parents[1] / EXTRAS_FOLDER / f"{stored.stem}.npy").exists()
    return old.startswith(new) if has_vectors else old == new
