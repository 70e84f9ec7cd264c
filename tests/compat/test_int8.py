import torch

from clar_allennlp.compat.int8 import Int8Linear


def test_is_close_to_the_layer_whatever_else_is_in_the_batch():
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(64, 8), torch.randn(3, 64)
    rows[1] = torch.nn.functional.gelu(rows[1])
    rows[2] = 0
    quantised = Int8Linear(layer)
    torch.testing.assert_close(quantised(rows), layer(rows), atol=0.02, rtol=0)
    assert torch.equal(quantised(torch.cat([rows, 1000 * rows]))[:3], quantised(rows))
