import os
import shutil
import subprocess
import sys
from pathlib import Path

from clar_allennlp.cli.main import main

ROOT = Path(__file__).parents[2]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_init_copies_everything_and_keeps_changed_files(tmp_path, capsys):
    copy = tmp_path / "new" / "training_configs"
    assert main(["init", str(copy.parent)]) == 0
    assert contents(copy) == contents(ROOT / "training_configs")

    (copy / "en_de_clar.jsonnet").write_text("mine")
    (copy / "clar.libsonnet").unlink()
    assert main(["init", str(copy.parent)]) == 0
    assert (copy / "en_de_clar.jsonnet").read_text() == "mine"
    assert (copy / "clar.libsonnet").exists()
    assert capsys.readouterr().out.count("Kept") == 1


def test_a_wheel_built_from_the_sdist_has_the_configs_and_init_needs_no_torch(tmp_path):
    def python(code, folder, **options):
        return subprocess.check_output([sys.executable, "-c", code], cwd=folder, **options)

    source = tmp_path / "source"
    for name in ("clar_allennlp", "training_configs"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "pyproject.toml", "MANIFEST.in", "README.md", "clar_allennlp.pth"):
        shutil.copy(ROOT / name, source)
    (source / "training_configs" / "not_in_the_checkout").write_text("")

    python("from setuptools.build_meta import build_sdist; build_sdist('..')", source)
    shutil.unpack_archive(next(tmp_path.glob("*.tar.gz")), tmp_path / "sdist")
    unpacked = next((tmp_path / "sdist").iterdir())
    python("from setuptools.build_meta import build_wheel; build_wheel('../..')", unpacked)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")

    code = "import sys, clar_allennlp.cli.main as m; m.main(['init', '.']); print(*sys.modules)"
    output = python(code, tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    assert contents(tmp_path / "training_configs") == contents(source / "training_configs")
    assert b"torch" not in output.split()
