"""Names a config by what it says and by the content of the files that it reads."""

import hashlib
import json
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from clar_allennlp.files.unpacking import ARCHIVE_NAME


def fingerprint(config: Any) -> str:
    """Returns a config's name. Files count by content, however their paths are spelt."""
    text = json.dumps(_map_paths(config, _content), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def data_files(config: Any) -> list[str]:
    """Returns the path or URL of each corpus, vector file and other file in a config."""
    names = []

    def collect(name: str, required: bool) -> str:
        # A run keeps its own copy of the archive of a `polyglot_srl` embedder.
        if required or (_is_file(name) and not name.endswith(".tar.gz")):
            names.append(name)
        return name

    _map_paths(config, collect)
    return list(dict.fromkeys(names))


def file_digest(path: Path) -> str:
    """Returns the SHA-256 of a file's content, in hexadecimal."""
    return _digest(path.resolve(), path.stat().st_size, path.stat().st_ctime_ns)


def _is_file(name: str) -> bool:
    return os.path.isfile(os.path.expanduser(name))  # noqa: PTH111, PTH113 (any text is allowed)


def missing_files(config: Any) -> list[str]:
    """Returns the corpora and vector files that a config names and that don't exist."""
    missing = []

    def check(path: str, required: bool) -> str:
        if required and "://" not in path and not _is_file(path):
            missing.append(path)
        return path

    _map_paths(config, check)
    return missing


def _map_paths(value: Any, visit: Callable[[str, bool], str], keys: tuple[str, ...] = ()) -> Any:
    """Replaces each path by `visit(path, whether it must be a file)`."""
    if isinstance(value, dict):
        return {key: _map_paths(item, visit, (*keys, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_map_paths(item, visit, keys) for item in value]
    if not isinstance(value, str):
        return value
    *_, parent, key = ("", "", *keys)
    in_data = keys[0].endswith("_data_path") or keys[0] == "file"
    corpus = key == "path" or (in_data and key == "words")
    bare_corpus = key.endswith("_data_path") or parent.endswith("_data_path")
    if corpus or bare_corpus or parent == "files":
        return visit(value, True)
    if key == "start_from":  # its labels keep their ids, so it is data as a corpus is
        archives = filter(_is_file, [value, f"{value}/{ARCHIVE_NAME}"])
        return next((visit(archive, True) for archive in archives), value)
    # Any part may read a file of its own, such as one of label pairs.
    may_be_read = key == "model_name" or (key != "type" and _is_file(value))
    return visit(value, False) if may_be_read else value


def _content(name: str, required: bool) -> str:
    """A URL, or a model's name on the hub, stands for itself."""
    path = Path(name).expanduser()
    files = [
        file for file in (sorted(path.iterdir()) if path.is_dir() else [path]) if file.is_file()
    ]
    return " ".join(map(file_digest, files)) or name


@cache
def _digest(path: Path, size: int, changed: int) -> str:
    """The last two arguments keep the cache from answering for a file that has changed."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()
