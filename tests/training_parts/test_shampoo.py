import io

import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.training.optimizers import Optimizer

import clar_allennlp.plugin  # noqa: F401


def optimizer(parameters, kind="shampoo", **options):
    if kind == "shampoo":
        options.setdefault("matrices", "^layer")
    config = Params({"type": kind, "lr": 0.1, "weight_decay": 0.0, **options})
    return Optimizer.from_params(config, model_parameters=list(parameters.items()))


def take_steps(own, parameters, seeds):
    for seed in seeds:
        torch.manual_seed(seed)
        for parameter in parameters.values():
            parameter.grad = torch.randn_like(parameter)
        own.step()


def zeros(**shapes):
    return {name: torch.nn.Parameter(torch.zeros(shape)) for name, shape in shapes.items()}


@pytest.mark.parametrize("shape", [(64, 96), (96, 64)])
def test_a_step_is_as_long_in_weak_directions_as_in_strong_ones(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    parameters = zeros(layer=shape)
    parameters["layer"].grad = gradient = left * torch.linspace(1, 4, 64) @ right
    optimizer(parameters).step()
    whitened = left @ right * 96**0.5
    torch.testing.assert_close(parameters["layer"].data, -0.017 * whitened, rtol=0, atol=1e-3)
    assert parameters["layer"].grad is gradient


def test_no_gradient_moves_nothing():
    parameters = zeros(layer=(64, 64))
    parameters["layer"].grad = torch.zeros(64, 64)
    optimizer(parameters).step()
    assert not parameters["layer"].any()


def test_other_parameters_get_adamw():
    ends = []
    for kind in "shampoo", "adamw":
        parameters = zeros(head=(64, 64), layer_bias=(64,), layer_narrow=(5, 64))
        take_steps(optimizer(parameters, kind), parameters, range(3))
        ends.append(parameters)
    torch.testing.assert_close(*ends, rtol=0, atol=0)


def test_it_goes_on_exactly_from_a_checkpoint():
    unbroken, recovered = (zeros(layer=(64, 80), head=(3,)) for _ in range(2))
    take_steps(optimizer(unbroken), unbroken, range(25))
    first, second, file = optimizer(recovered), optimizer(recovered), io.BytesIO()
    take_steps(first, recovered, range(11))
    torch.save(first.state_dict(), file)
    second.load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    take_steps(second, recovered, range(11, 25))
    torch.testing.assert_close(recovered, unbroken, rtol=0, atol=0)


@pytest.mark.parametrize(
    "options", [{"matrices": "^typo"}, {"parameter_groups": [[["head", "^typo"], {"lr": 1.0}]]}]
)
def test_a_pattern_that_matches_nothing_is_an_error(options):
    with pytest.raises(ConfigurationError, match="typo' matches no .* layer, head"):
        optimizer(zeros(layer=(64, 64), head=(3,)), **options)


def test_a_checkpoint_whose_matrices_had_adamw_goes_on_with_adamw():
    unbroken, recovered = (zeros(layer=(64, 64)) for _ in range(2))
    take_steps(optimizer(unbroken, "adamw"), unbroken, range(4))
    first, second = optimizer(recovered, "adamw"), optimizer(recovered)
    take_steps(first, recovered, range(2))
    second.load_state_dict(first.state_dict())
    take_steps(second, recovered, range(2, 4))
    torch.testing.assert_close(recovered, unbroken, rtol=0, atol=0)
