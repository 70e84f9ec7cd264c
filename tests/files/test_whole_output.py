import os
import subprocess
import sys

import pytest

from clar_allennlp.files import UserError, atomic_output, atomic_path, check_format_version

WRITER = """
import sys
from clar_allennlp.files import atomic_output
with atomic_output(sys.argv[1]) as file:
    file.write("slow")
    print(flush=True)
    sys.stdin.read()
"""


def start_writer(path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writer = subprocess.Popen([sys.executable, "-c", WRITER, path], **pipes)
    writer.stdout.readline()
    return writer


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def write(path, text="new"):
    with atomic_output(path) as file:
        file.write(text)


def write_folder(path, name, **options):
    with atomic_path(path, **options) as folder:
        folder.mkdir()
        (folder / name).write_text(name)


def test_a_killed_writers_leftovers_are_cleared_and_a_live_writers_are_not(tmp_path):
    (tmp_path / ".mine.tmp").write_text("the user's")
    live, killed = start_writer(tmp_path / "live"), start_writer(tmp_path / "killed")
    killed.kill()
    killed.communicate()
    assert len(names(tmp_path)) == 3
    with atomic_output(tmp_path / "outer") as file:
        write(tmp_path / "inner")
        file.write("outer")
    live.communicate()
    assert names(tmp_path) == [".mine.tmp", "inner", "live", "outer"]
    assert (tmp_path / "live").read_text() == "slow"


def test_another_hosts_leftovers_are_cleared_only_when_old(tmp_path):
    foreign = tmp_path / ".clar-00000000-abc.tmp"
    (foreign / "content").mkdir(parents=True)
    write(tmp_path / "out")
    assert foreign.exists()
    for path in foreign / "content", foreign:
        os.utime(path, (0, 0))
    write(tmp_path / "out")
    assert names(tmp_path) == ["out"]


def test_a_folder_appears_whole_and_replaces_another_only_if_asked(tmp_path):
    target = tmp_path / "folder"
    with pytest.raises(KeyboardInterrupt), atomic_path(target) as folder:
        folder.mkdir()
        raise KeyboardInterrupt
    assert names(tmp_path) == []
    write_folder(target, "first")
    with pytest.raises(FileExistsError) as error:
        write_folder(target, "second")
    assert (error.value.filename, names(target)) == (str(target), ["first"])
    write_folder(target, "third", replace_folder=True)
    assert (names(tmp_path), names(target)) == (["folder"], ["third"])


@pytest.mark.parametrize(
    ("found", "advice"), [(4, "upgrade"), (1, "make it again"), (None, "damaged"), ("2", "damaged")]
)
def test_only_a_newer_format_asks_for_an_upgrade(found, advice):
    assert check_format_version("the model", 2, (2, 3)) == 2
    with pytest.raises(UserError, match=advice) as error:
        check_format_version("the model", found, (2, 3))
    assert ("upgrade" in str(error.value)) == (found == 4)
