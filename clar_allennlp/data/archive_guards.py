"""
Importing this module makes AllenNLP open archives safely and write them whole.

That holds for the whole process, and so waits until this package is included, or one of its
archives is opened.
"""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from allennlp.common import file_utils
from allennlp.models import archival

from clar_allennlp.compat.own_archives import (
    EXTRAS_FOLDER,
    needs_this_package,
    open_local_files_without_a_cache,
    stop_watching,
)
from clar_allennlp.compat.weights import only_tensors
from clar_allennlp.compat.wrapping import wrap
from clar_allennlp.data.corpus_files import local_path
from clar_allennlp.files import StrPath, atomic_path
from clar_allennlp.files.scratch import clear_leftovers
from clar_allennlp.files.unpacking import (
    ARCHIVE_NAME,
    extract_archive,
    refuse_unfinished,
    unpacked_archive,
)


def archive_files(path_or_url: StrPath) -> AbstractContextManager[Path]:
    """Gives a folder with the files of an archive, of one at a URL, or of a finished run."""
    is_url = "://" in str(path_or_url)
    return unpacked_archive(local_path(str(path_or_url)) if is_url else path_or_url)


@contextmanager
def _extract_plain_files(_: Any, resolved_archive_file: str, cleanup: bool = True) -> Iterator[str]:
    """Stands in for AllenNLP's function, which lets a member be written anywhere."""
    folder = tempfile.mkdtemp()
    try:
        extract_archive(resolved_archive_file, folder)
        yield folder
    except BaseException:
        cleanup = True
        raise
    finally:
        if cleanup:
            shutil.rmtree(folder, ignore_errors=True)


def _load_with_care(
    load_archive: Callable[..., Any],
    archive_file: StrPath,
    cuda_device: int = -1,
    overrides: Any = "",
    weights_file: str | None = None,
) -> Any:
    """Unpickles only tensors. Of an unfinished run of this package, the weights must be named."""
    config = Path(archive_file, "config.json")
    is_folder = "://" not in str(archive_file) and config.is_file()
    if is_folder and not weights_file and needs_this_package(config.read_bytes()):
        refuse_unfinished(archive_file)
    with only_tensors():
        return load_archive(archive_file, cuda_device, overrides, weights_file)


def _archive_whole(
    archive_model: Callable[..., Any],
    serialization_dir: StrPath,
    weights: str = "best.th",
    archive_path: StrPath | None = None,
    include_in_archive: list[str] | None = None,
) -> str:
    """Takes the run's extras along, and leaves no half archive after a kill or a full disk."""
    target = Path(archive_path or serialization_dir)
    target = target / ARCHIVE_NAME if target.is_dir() else target
    names = list(dict.fromkeys([*(include_in_archive or []), EXTRAS_FOLDER]))
    clear_leftovers(Path(serialization_dir, EXTRAS_FOLDER))
    with atomic_path(target) as staged:
        archive_model(serialization_dir, weights, staged, names)
    return str(target)


stop_watching()
open_local_files_without_a_cache(file_utils)
wrap(archival, "extracted_archive", _extract_plain_files)
wrap(archival, "load_archive", _load_with_care)
wrap(archival, "archive_model", _archive_whole)
