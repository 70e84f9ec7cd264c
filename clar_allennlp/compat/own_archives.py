"""Tells this package's archives from those of other projects, which it leaves to AllenNLP."""

import functools
import importlib
import inspect
import re
import tarfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

# The folder of a run that every archive takes along, whatever `include_in_archive` says.
EXTRAS_FOLDER = "clar"

READY_MODEL = Path(__file__).resolve().parents[1] / "pretrained" / "model.tar.gz"

_PLUGIN = "clar_allennlp.plugin"
# The registered names that a model or a reader can't be loaded without.
_OWN_PART = re.compile(
    rb'"type":\s*"(polyglot_srl|conll2009_polyglot|transformer_words|word_pieces|static_vectors)"'
)
_MAX_CONFIG_BYTES = 10_000_000
_watching = True


def named_path(path: Any) -> Path:
    """Returns a local path. `pretrained` is the ready model, unless the user has one so named."""
    local = Path(path).expanduser()
    is_own_model = str(path) != "pretrained" or local.is_file() or any(local.glob("*.json"))
    return local if is_own_model else READY_MODEL


def needs_this_package(config: bytes) -> bool:
    """Whether a config, in JSON, has a model or a reader with a part of this package."""
    return _OWN_PART.search(config) is not None


def watch_for_own_archives(archival: Any) -> None:
    """
    Makes AllenNLP include this package before it opens or writes one of this package's archives.
    Until then, its functions work as they always did.
    """
    for name in "load_archive", "archive_model":
        setattr(archival, name, _including_the_plugin_first(archival, name))


def stop_watching() -> None:
    """Says that this package's guards are in place, so that archives need no look beforehand."""
    global _watching
    _watching = False


def _including_the_plugin_first(archival: Any, name: str) -> Callable[..., Any]:
    original = getattr(archival, name)

    @functools.wraps(original)
    def watch(*args: Any, **kwargs: Any) -> Any:
        path = inspect.signature(original).bind(*args, **kwargs).args[0]
        if _watching and _is_own(Path(local_or_downloaded(archival.cached_path, path))):
            stop_watching()
            importlib.import_module(_PLUGIN)
            return getattr(archival, name)(*args, **kwargs)  # which is now the guarded one
        return original(*args, **kwargs)

    return watch


def _is_own(path: Path) -> bool:
    """Reads the config of an archive or a run's folder, and extracts nothing."""
    with suppress(OSError, EOFError, tarfile.TarError, zlib.error):  # AllenNLP will report it
        if path.is_dir():
            return needs_this_package((path / "config.json").read_bytes())
        with tarfile.open(path, "r:gz") as archive:
            configs = (m for m in archive if m.isfile() and Path(m.name) == Path("config.json"))
            for config in filter(None, map(archive.extractfile, configs)):
                return needs_this_package(config.read(_MAX_CONFIG_BYTES))
    return False


def local_or_downloaded(cached_path: Callable[..., Any], path: Any, **options: Any) -> Any:
    """Calls `cached_path`, unless all that it would do is to create its cache in HOME."""
    with suppress(OSError):  # a URL can be too long for a file's name
        if not options.get("extract_archive") and named_path(path).exists():
            return named_path(path)
    return cached_path(path, **options)


def open_local_files_without_a_cache(file_utils: Any) -> None:
    """Lets AllenNLP's `file_utils` open configs and archives where HOME is not writable."""
    library = file_utils._cached_path
    local_first = functools.partial(local_or_downloaded, library.cached_path)
    file_utils._cached_path = SimpleNamespace(**{**vars(library), "cached_path": local_first})
