"""An optimizer under which a source language's encoder carries over better to other languages."""

import re
from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.training.optimizers import AdamWOptimizer, Optimizer

from clar_allennlp.compat.distributed import with_the_models_own_names
from clar_allennlp.compat.onednn import has_quick_bf16

_NARROWEST = 64  # a narrower matrix is a table of features rather than a layer
_MOMENTUM = 0.9
_SIZE = 0.17  # a step's root mean square, over the learning rate; about that of Adam's steps
_DAMPING = 0.01
_STEPS_PER_ROOT = 20


@Optimizer.register("shampoo")
class Shampoo(AdamWOptimizer):
    """
    AdamW, except for the weight matrices whose names match the regular expression `matrices`.
    Their momentum is whitened along its shorter side: one-sided Shampoo (Gupta et al., 2018).

    Muon, which whitens each step afresh, gained as much, but doubled the time of a step on a CPU.

    # Parameters

    model_parameters : The names and tensors to train, which the trainer supplies.
    matrices : Finds the names of the layers to whiten. Their biases, and matrices with a side
        under 64, still get AdamW. A pattern that matches no name is an error.
    parameter_groups : As for AllenNLP's `adamw`, whose other options apply too. Here a pattern
        that matches no name is an error.
    """

    def __init__(
        self,
        model_parameters: list[tuple[str, torch.nn.Parameter]],
        matrices: str,
        parameter_groups: Optional[list[tuple[list[str], dict[str, Any]]]] = None,
        **kwargs: Any,
    ) -> None:
        model_parameters = with_the_models_own_names(model_parameters)
        names = [name for name, _ in model_parameters]
        for pattern in [matrices, *(p for patterns, _ in parameter_groups or [] for p in patterns)]:
            if not any(re.search(pattern, name) for name in names):
                starts = ", ".join(dict.fromkeys(name.partition(".")[0] for name in names))
                raise ConfigurationError(
                    f"The optimizer's pattern {pattern!r} matches no trained parameter. "
                    f"Their names start with: {starts}."
                )
        super().__init__(model_parameters, parameter_groups, **kwargs)
        self._matrices = {
            parameter
            for name, parameter in model_parameters
            if re.search(matrices, name) and parameter.dim() == 2
            if min(parameter.shape) >= _NARROWEST
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """A distributed run of version 0.1.0 trained its matrices with AdamW, and goes on so."""
        super().load_state_dict(state_dict)
        self._matrices = {m for m in self._matrices if "exp_avg" not in self.state.get(m, {})}

    @torch.no_grad()
    def step(self) -> None:
        """Changes every parameter that has a gradient, and leaves the gradients as they are."""
        gradients = {}
        for group in self.param_groups:
            for weights in group["params"]:
                if weights in self._matrices and weights.grad is not None:
                    change = _direction(weights.grad, self.state[weights])
                    weights.mul_(1 - group["lr"] * group["weight_decay"])
                    weights.sub_(change, alpha=_SIZE * group["lr"])
                    gradients[weights], weights.grad = weights.grad, None  # so that Adam skips it
        super().step()
        for weights, gradient in gradients.items():
            weights.grad = gradient


def _direction(gradient: torch.Tensor, state: dict[str, torch.Tensor]) -> torch.Tensor:
    """Updates a matrix's state, and returns its whitened step, with a root mean square of 1."""
    if not state:
        state["step"], state["momentum"] = torch.tensor(0.0), torch.zeros_like(gradient)
        state["products"] = gradient.new_zeros([min(gradient.shape)] * 2)
    step = int(state["step"])
    state["step"] += 1
    ahead = gradient.lerp(state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)  # Nesterov
    is_tall = gradient.size(0) > gradient.size(1)
    rows = ahead.T if is_tall else ahead
    if step % 2 == 0:  # the products change slowly, and cost as much as the step itself
        state["products"].lerp_(_product(rows, rows.T), 0.1 if step else 1.0)
    if step % _STEPS_PER_ROOT == 0 or step in (2, 4, 8):
        # Scaled, since a gradient may be all but zero.
        scale = state["products"].diagonal().mean().clamp(min=1e-30)
        values, vectors = torch.linalg.eigh(state["products"] / scale)
        state["root"] = (vectors * (values.clamp(min=0) + _DAMPING) ** -0.5) @ vectors.T
    rows = _product(state["root"], rows)
    rows.div_(rows.norm() / rows.numel() ** 0.5 + 1e-12)
    return rows.T if is_tall else rows


def _product(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """A step's direction needs few digits, and a CPU with bf16 is far quicker with few."""
    if left.device.type == "cpu" and has_quick_bf16():
        return (left.bfloat16() @ right.bfloat16()).to(left.dtype)
    return left @ right
