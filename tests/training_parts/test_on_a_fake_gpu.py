"""torch's fake tensors have a device and no values, so they show mixed devices without a GPU."""

from pathlib import Path

import pytest
import torch
from allennlp.data.data_loaders import SimpleDataLoader
from allennlp.training import GradientDescentTrainer
from allennlp.training.moving_average import ExponentialMovingAverage

from clar_allennlp.corpus import Frame, Sentence
from clar_allennlp.inference.archives import open_archive
from clar_allennlp.modules.network import Network
from clar_allennlp.training.recovery import ExactRecovery
from clar_allennlp.training.shampoo import Shampoo

fake_tensor = pytest.importorskip("torch._subclasses.fake_tensor", reason="needs torch 2")


@pytest.fixture
def fake_tensors():
    with fake_tensor.FakeTensorMode(allow_non_fake_inputs=True):
        yield


def layer_on(device):
    layer = torch.nn.Linear(64, 64, device=device)
    for parameter in layer.parameters():
        parameter.grad = torch.ones_like(parameter)
    return layer


def test_a_recovered_weight_average_moves_to_the_gpu(tmp_path, fake_tensors):
    layer = layer_on("cuda:0")
    average = ExponentialMovingAverage(layer.named_parameters())
    # AllenNLP reads every checkpoint onto the CPU.
    average.load_state_dict(
        ExponentialMovingAverage(layer_on("cpu").named_parameters()).state_dict()
    )
    optimizer = torch.optim.SGD(layer.parameters(), lr=1)
    loader = SimpleDataLoader([], 1)
    options = {"moving_average": average, "serialization_dir": tmp_path, "cuda_device": -1}
    ExactRecovery(tmp_path).on_start(GradientDescentTrainer(layer, optimizer, loader, **options))
    average.apply()
    average.assign_average_value()
    state = average.state_dict()
    tensors = [*dict(state["parameters"]).values(), *state["shadows"].values()]
    assert {tensor.device.type for tensor in [*tensors, *state["backups"].values()]} == {"cuda"}


@pytest.mark.parametrize("recovered", [False, True])
def test_shampoo_keeps_its_state_on_the_gpu(recovered, fake_tensors):
    on_cpu, on_gpu = layer_on("cpu"), layer_on("cuda:0")
    first, second = (Shampoo([("weight", m.weight)], "weight") for m in (on_cpu, on_gpu))
    if recovered:
        first.step()
        second.load_state_dict(first.state_dict())
    for _ in range(3):
        second.step()
    state = second.state[on_gpu.weight]
    assert {state[name].device.type for name in ("momentum", "products", "root")} == {"cuda"}


def on_the_gpu(value):
    """A fake of the same shape for each tensor in the value."""
    return torch.utils._pytree.tree_map_only(
        torch.Tensor, lambda real: torch.empty(real.shape, dtype=real.dtype, device="cuda:0"), value
    )


@pytest.mark.parametrize("step", ["read_words", "read_frames"])
def test_the_network_makes_no_tensor_on_the_cpu(monkeypatch, step):
    monkeypatch.chdir(Path(__file__).parents[1] / "stored")
    archive, calls, method = open_archive("fast.tar.gz"), [], getattr(Network, step)
    monkeypatch.setattr(Network, step, lambda *given: calls.append(given) or method(*given))
    instance = archive.dataset_reader.text_to_instance("de", Sentence(["Sie", "kam"], [Frame(1)]))
    archive.dataset_reader.apply_token_indexers(instance)
    archive.model.eval().forward_on_instance(instance)
    network, *inputs = calls[0]

    def lstm(module, states):
        """torch's own asks the driver, even of a fake tensor."""
        return states @ module.weight_ih_l0[: module.hidden_size].T, None

    monkeypatch.setattr(torch.nn.LSTM, "forward", lstm)
    with fake_tensor.FakeTensorMode(), torch.no_grad():
        for module in network.modules():
            module._parameters.update(on_the_gpu(dict(module._parameters)))
            module._buffers.update(on_the_gpu(dict(module._buffers)))
        outputs = torch.utils._pytree.tree_leaves(method(network, *on_the_gpu(inputs)))
    assert {output.device.type for output in outputs if output is not None} == {"cuda"}
