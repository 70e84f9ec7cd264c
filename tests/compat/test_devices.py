import subprocess
import sys

import pytest
import torch

from clar_allennlp.compat import devices
from clar_allennlp.compat.devices import choose_device
from clar_allennlp.files import UserError


@pytest.fixture
def machine_with_a_driver(monkeypatch):
    """Its first GPU works, unless the test takes it out of the list."""
    working = ["cuda:0"]

    def ones(*shape, device):
        if device not in working:
            raise RuntimeError("CUDA error: no kernel image is available\nFor debugging, ...")
        return torch.full(shape, 1.0)

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(devices, "_DRIVER_FILES", [__file__])
    monkeypatch.setattr(torch, "ones", ones)
    return working


def test_a_gpu_is_the_default_only_if_it_works(machine_with_a_driver, caplog):
    assert [choose_device(name) for name in (None, "cuda", "cpu")] == ["cuda:0", "cuda:0", "cpu"]
    machine_with_a_driver.clear()
    assert choose_device() == "cpu"
    assert "no kernel image" in caplog.text


@pytest.mark.parametrize(
    ("name", "cause"),
    [("cuda:1", "cuda:1 can't be used.*available$"), ("gpu", "no device"), ("", "no device")],
)
def test_a_device_that_was_asked_for_must_work(machine_with_a_driver, name, cause):
    with pytest.raises(UserError, match=cause):
        choose_device(name)


def test_a_missing_gpu_is_an_error_with_the_real_torch():
    with pytest.raises(UserError, match="cuda:99 can't be used"):
        choose_device("cuda:99")


def test_a_machine_without_a_driver_imports_no_torch():
    code = "import sys; from clar_allennlp.compat import devices as d; d._DRIVER_FILES = []; "
    code += "print(d.choose_device(), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "cpu False\n"
