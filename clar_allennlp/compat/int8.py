"""Eight-bit linear layers for a CPU, on torch's own quantised kernel."""

import warnings

import torch

_TOP = 127  # inputs get 7 bits, since AVX2's sums of products overflow with 8


class Int8Linear(torch.nn.Module):
    """
    torch scales a whole batch by its extremes, so that a sentence's result would depend on its
    neighbours, and one outlier would blur them all. Here each row has its own scale and zero.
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
        self._row_sums = quantised.dequantize().sum(1)
        self.bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.reshape(-1, inputs.size(-1))
        low = rows.amin(1, True)
        steps = (rows.amax(1, True) - low).clamp_(min=1e-6) / (_TOP - 1)
        zeros = (-low / steps).ceil_()  # whole, so that the many values near 0 round without bias
        levels = rows.new_empty(len(rows) + 1, rows.size(1))
        torch.addcmul(zeros, rows, steps.reciprocal(), out=levels[:-1])
        levels[-1] = _TOP  # one more row, at the top of the range, fixes the scale that torch picks
        products = torch.ops.quantized.linear_dynamic(levels, self._packed, True)[:-1]
        products.addcmul_(zeros, self._row_sums, value=-1)
        return torch.addcmul(self.bias, products, steps, out=products).view(*inputs.shape[:-1], -1)


def quantise_linear_layers(module: torch.nn.Module) -> None:
    for name, child in module.named_children():
        if type(child) is torch.nn.Linear:
            setattr(module, name, Int8Linear(child))
        else:
            quantise_linear_layers(child)
