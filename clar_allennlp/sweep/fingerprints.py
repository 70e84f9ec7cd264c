"""Names a config by what it says and by the content of the files that it reads."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any


def fingerprint(config: Any) -> str:
    """Files count by content, so that another spelling of a path changes nothing."""
    text = json.dumps(_map_paths(config, _content), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def missing_files(config: Any) -> list[str]:
    missing = []

    def check(path: str, required: bool) -> str:
        if required and "://" not in path and not Path(path).expanduser().is_file():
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
    return visit(value, False) if key == "model_name" else value


def _content(name: str, required: bool) -> str:
    """A URL, or a model's name on the hub, stands for itself."""
    path = Path(name).expanduser()
    files = [
        file for file in (sorted(path.iterdir()) if path.is_dir() else [path]) if file.is_file()
    ]
    states = [(file.resolve(), file.stat().st_size, file.stat().st_ctime_ns) for file in files]
    return " ".join(_digest(*state) for state in states) or name


@cache
def _digest(path: Path, size: int, changed: int) -> str:
    """The last two arguments keep the cache from answering for a file that has changed."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()
