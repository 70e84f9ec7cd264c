"""The functions at the top of the package."""

import subprocess
import sys

import pytest

import clar_allennlp as clar


def modules_after(code):
    script = f"import sys, clar_allennlp as clar; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_importing_the_package_imports_only_the_hook():
    own = {name for name in modules_after("pass") if name.startswith("clar_allennlp.")}
    assert own == {"clar_allennlp.compat", "clar_allennlp.compat.import_hook"}


def test_every_function_is_there_without_torch():
    loaded = modules_after("assert all(callable(getattr(clar, name)) for name in clar.__all__)")
    assert not {"torch", "allennlp", "spacy"} & loaded


def test_the_names_can_be_listed_and_others_are_missing():
    assert {"load", "read_corpus", "write_corpus", "score", "align", "project"} <= set(dir(clar))
    with pytest.raises(AttributeError, match="no attribute 'lode'"):
        clar.lode  # noqa: B018
