"""Eight-bit linear layers for a CPU, on torch's own quantised kernel."""

import warnings

import torch


class Int8Linear(torch.nn.Module):
    """
    torch scales a whole batch by its extremes, so that a sentence's result would depend on its
    neighbours, and one outlier would blur them all. Here each row is scaled by its own extreme.
    """

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        scales = weight.abs().amax(1).clamp(min=1e-12).double() / 127
        zeros = torch.zeros(len(weight), dtype=torch.long)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # torch announces a move of these functions
            quantised = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
            self._packed = torch.ops.quantized.linear_prepack(quantised, None)
        self.bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.reshape(-1, inputs.size(-1))
        scales = torch.maximum(rows.amax(1, True), -rows.amin(1, True)).clamp_(min=1e-12)
        scaled = rows.new_empty(len(rows) + 1, rows.size(1))
        torch.div(rows, scales, out=scaled[:-1])
        # One more row, holding both ends of the range, fixes the scale that torch picks.
        scaled[-1] = 1.0
        scaled[-1, 0] = -1.0
        products = torch.ops.quantized.linear_dynamic(scaled, self._packed, True)[:-1]
        return torch.addcmul(self.bias, products, scales, out=products).view(*inputs.shape[:-1], -1)


def quantise_linear_layers(module: torch.nn.Module) -> None:
    for name, child in module.named_children():
        if type(child) is torch.nn.Linear:
            setattr(module, name, Int8Linear(child))
        else:
            quantise_linear_layers(child)
