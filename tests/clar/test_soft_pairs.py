"""The soft table, on a source head that is sure of its answers."""

import pytest
import torch

from clar_allennlp.clar.record import Record
from tests.clar.two_heads import SOURCE, trainer_for

SOFT = {"matcher": "soft_table", "start": {"type": "soft_rows", "scale": 1}, "weight": 0}
ROWS = [("a", "w")] * 6 + [("a", "x")] * 2 + [("d", "z")] * 4 + [("O", "O")] * 12
ROWS += [("b", None), ("c", None)]  # source labels that no target example meets


def started(folder, **options):
    trainer = trainer_for(folder, SOFT | options, ROWS, 1.0, optimizer={"type": "sgd", "lr": 0.0})
    trainer.train()
    pairs = {pair["target"]: pair["source"] for pair in Record.read(folder).links[0]["pairs"]}
    return trainer.model.target, pairs


def test_labels_that_share_a_source_label_take_its_row_and_divide_its_probability(tmp_path):
    head, pairs = started(tmp_path)
    assert pairs == {"w": "a", "x": "a", "z": "d"}
    null, w, x, _, z = head.weight.detach()
    for row, origin in (null, "O"), (w, "a"), (x, "a"), (z, "d"):
        torch.testing.assert_close(row, torch.tensor(SOURCE[origin]).float(), atol=0.1, rtol=0)
    assert (head.bias[1] - head.bias[2]).exp().item() == pytest.approx(6 / 2, rel=0.1)


def test_by_default_the_rows_are_scaled_down(tmp_path):
    (whole, _), (scaled, _) = started(tmp_path / "a"), started(tmp_path / "b", start="soft_rows")
    with_examples = [0, 1, 2, 4]
    torch.testing.assert_close(scaled.weight[with_examples], 0.3 * whole.weight[with_examples])


def test_a_given_pair_overrules_the_table_and_needs_no_example(tmp_path):
    head, pairs = started(tmp_path, pairs={"target": {"x": "b", "y": "c"}})
    assert pairs == {"w": "a", "x": "b", "y": "c", "z": "d"}
    torch.testing.assert_close(head.weight[2:4], torch.tensor([SOURCE["b"], SOURCE["c"]]).float())
    assert head.bias.isfinite().all()
