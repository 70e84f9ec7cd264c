"""What this package adds to AllenNLP's archives, and what it refuses in them."""

import shutil
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

# The folder of a run that every archive takes along, whatever `include_in_archive` says.
EXTRAS_FOLDER = "clar"
_ARCHIVE_NAME = "model.tar.gz"


def packed_archive(path: str | PathLike[str]) -> str:
    """The archive in a run's folder. An unfinished run has none, but its folder loads as one."""
    packed = Path(path, _ARCHIVE_NAME)
    return str(packed if packed.is_file() else path)


def archive_whole(
    archive_model: Callable[..., Any],
    serialization_dir: str,
    weights: str = "best.th",
    archive_path: str | None = None,
    include_in_archive: list[str] | None = None,
) -> str:
    """Calls AllenNLP's function so that a kill or a full disk leaves no half archive."""
    target = Path(archive_path or serialization_dir)
    target = target / _ARCHIVE_NAME if target.is_dir() else target
    partial = target.with_name(f".{target.name}.partial")
    names = list(dict.fromkeys([*(include_in_archive or []), EXTRAS_FOLDER]))
    try:
        archive_model(serialization_dir, weights, partial, names)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    return str(target)


@contextmanager
def extracted_archive(path: str, cleanup: bool = True) -> Iterator[str]:
    """Stands in for AllenNLP's function, which lets a member be written anywhere."""
    folder = tempfile.mkdtemp()
    try:
        with tarfile.open(path, "r:gz") as archive:
            for member in archive:
                name = PurePath(member.name)
                if name.anchor or ".." in name.parts or not (member.isfile() or member.isdir()):
                    raise tarfile.ExtractError(f"{member.name!r} is no plain file inside it")
                # Python 3.10.11 has no `filter`, and 3.12 warns without one.
                archive.extraction_filter = lambda member, _: member
                archive.extract(member, folder, set_attrs=False)
            # tarfile stops short of gzip's checksum, and a flipped bit would be a wrong weight.
            while archive.fileobj.read(1 << 20):
                pass
        yield folder
    except BaseException:
        cleanup = True
        raise
    finally:
        if cleanup:
            shutil.rmtree(folder, ignore_errors=True)
