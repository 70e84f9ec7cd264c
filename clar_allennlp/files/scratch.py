"""
Temporary folders that are cleared away even after their process is killed.

The owner of a folder holds a lock in it, which the system releases when the process ends. Whoever
next makes such a folder in the same place removes those whose lock is free.
"""

import platform
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX, _SUFFIX = ".clar-", ".tmp"
_OWN_PREFIX = f"{_PREFIX}{zlib.crc32(platform.node().encode()):08x}-"
_LOCK, _CONTENT = "lock", "content"
_ABANDONED_SECONDS = 7 * 24 * 3600


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Yields an empty, private folder under `parent`, by default the system's temporary folder."""
    parent = parent or Path(tempfile.gettempdir())
    clear_leftovers(parent)
    with ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(_SUFFIX, _OWN_PREFIX, parent))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        # Where the file system has no locks, nobody else gets this one either.
        with suppress(OSError, NotImplementedError):
            stack.enter_context(FileLock(folder / _LOCK, timeout=0))
        (folder / _CONTENT).mkdir()
        yield folder / _CONTENT


def clear_leftovers(parent: Path) -> None:
    """Removes the scratch folders that killed processes left in `parent`, and no live one's."""
    for folder in parent.glob(f"{_PREFIX}{'[0-9a-f]' * 8}-*{_SUFFIX}"):
        with suppress(OSError, NotImplementedError):  # locked, gone, or another user's
            if not folder.is_symlink() and _lock_would_show_its_owner(folder):
                with FileLock(folder / _LOCK, timeout=0):
                    pass
                shutil.rmtree(folder)


def _lock_would_show_its_owner(folder: Path) -> bool:
    """Not so just before the owner locks it, and on some shared disks not from another host."""
    if folder.name.startswith(_OWN_PREFIX) and (folder / _CONTENT).exists():
        return True
    last_change = max(path.lstat().st_mtime for path in [folder, *folder.rglob("*")])
    return time.time() - last_change > _ABANDONED_SECONDS
