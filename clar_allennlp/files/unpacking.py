"""Finds and unpacks the files of a trained model, without importing torch or AllenNLP."""

import shlex
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path, PurePath

from clar_allennlp.compat.own_archives import EXTRAS_FOLDER, named_path
from clar_allennlp.files.errors import StrPath, UserError
from clar_allennlp.files.scratch import scratch_folder

ARCHIVE_NAME = "model.tar.gz"
DATA_RECORD = Path(EXTRAS_FOLDER, "data.json")


def is_from_first_release(folder: StrPath | None) -> bool:
    """Whether version 0.1.0 began this run or wrote this unpacked archive: it recorded no data."""
    has_config = folder is not None and Path(folder, "config.json").is_file()
    return has_config and not Path(folder or "", DATA_RECORD).exists()


def has_finished(run: StrPath) -> bool:
    """Whether training ran to its end. An archive proves nothing: an interrupt writes one too."""
    return Path(run, "metrics.json").is_file()


def finished_archive(path: StrPath) -> Path:
    """Returns the archive in a finished run's folder, or else `path` itself."""
    path = named_path(path)
    refuse_unfinished(path)
    return path / ARCHIVE_NAME if (path / ARCHIVE_NAME).is_file() else path


def refuse_unfinished(path: StrPath) -> None:
    """Raises a `UserError` for an unfinished run's folder, whose weights may be a warm-up's."""
    path = Path(path)
    # An encoder's folder has a config.json too, and an unpacked archive has both files.
    is_run = all((path / name).is_file() for name in ("config.json", "meta.json"))
    is_run = is_run and not (path / "weights.th").is_file()
    if is_run and not has_finished(path):
        raise UserError(
            f"{path}: this run hasn't finished, so its weights are only partly trained. "
            f"If it was stopped, continue it with: {recovery_command(path)}"
        )


def recovery_command(run: StrPath) -> str:
    """Returns the command that continues a run with the config that it was started with."""
    config = str(Path(run, "config.json"))
    words = ["allennlp", "train", config, "-s", str(run), "--recover"]
    return shlex.join([*words, "--include-package", "clar_allennlp"])


@contextmanager
def unpacked_archive(path: StrPath) -> Iterator[Path]:
    """Yields a folder with the files of a local archive or a finished run, to be read only."""
    packed = finished_archive(path)
    if packed.is_dir():
        yield packed.resolve()
        return
    with scratch_folder() as folder:
        try:
            extract_archive(packed, folder)
        except (tarfile.TarError, BadGzipFile, zlib.error, EOFError) as error:
            raise damaged_archive(path, error) from None
        yield folder.resolve()


def damaged_archive(path: StrPath, error: Exception) -> UserError:
    """Returns the error to raise for an archive whose reading failed with `error`."""
    cause = str(error) or "a file in it is cut short"
    return UserError(f"{path}: this is not a whole, plain model archive: {cause}")


def extract_archive(path: StrPath, folder: StrPath) -> None:
    """Extracts a .tar.gz file. A link, or a member that would lie outside `folder`, is refused."""
    with tarfile.open(path, "r:gz") as archive:
        # Python 3.10.11 has no `filter`, and 3.12 warns without one.
        archive.extraction_filter = lambda member, _: member
        for member in archive:
            name = PurePath(member.name)
            if name.anchor or ".." in name.parts or not (member.isfile() or member.isdir()):
                raise tarfile.ExtractError(f"{member.name!r} is no plain file inside it")
            archive.extract(member, folder, set_attrs=False)
        # tarfile stops short of gzip's checksum, and a flipped bit would be a wrong weight.
        while archive.fileobj.read(1 << 20):
            pass
