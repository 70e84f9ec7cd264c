"""CLAR's pairs from the label table."""

import math

import pytest
from allennlp.common.checks import ConfigurationError

from clar_allennlp.alignment.tables import LabelTable
from clar_allennlp.clar.record import Record
from clar_allennlp.cli.main import main
from clar_allennlp.files import CorpusError
from tests.alignment.pairs import DECIDE, GIVE, write_pairs
from tests.clar.two_heads import trainer_for
from tests.training import experiment, train

TABLE = "source \\ target,V,w,x\nV,50,0,0\na,7,1,8\nd,0,3,0\n"


def matched(folder, table):
    (folder / "table.csv").write_text(table)
    matcher = {"type": "alignment", "path": str(folder / "table.csv"), "keep": "all"}
    rows = [("a", "w"), ("b", "x"), ("d", "z")]
    trainer_for(folder, {"matcher": matcher}, rows=rows).train()
    return {(p["source"], p["target"]): p["cost"] for p in Record.read(folder).links[0]["pairs"]}


def test_costs_come_from_the_counts_and_unaligned_labels_stay_unpaired(tmp_path):
    expected = {("a", "x"): 1 - 8 / math.sqrt(9 * 8), ("d", "w"): 1 - 3 / math.sqrt(3 * 4)}
    assert matched(tmp_path, TABLE) == pytest.approx(expected)


def test_a_table_the_wrong_way_round_is_refused(tmp_path):
    with pytest.raises(ConfigurationError, match="Its rows must be those of"):
        matched(tmp_path, "source \\ target,a\nw,3\n")


def test_from_parallel_text_to_training(tmp_path, tiny_bert):
    table = tmp_path / "table.csv"
    outputs = ["--output", str(tmp_path / "out.jsonl"), "--table", str(table)]
    assert main(["align", *write_pairs(tmp_path, [GIVE, DECIDE]), *outputs]) == 0
    matcher = {"type": "alignment", "path": table, "keep": "all"}
    run = train(experiment(tiny_bert, clar={"matcher": matcher}), tmp_path / "run")
    pairs = {pair["source"]: pair["target"] for pair in Record.read(run).links[0]["pairs"]}
    assert pairs == {"ARG0": "A0", "ARG1": "A1", "ARG2": "A2"}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";").replace("source", "Source"),
        TABLE.replace(",", "\t").replace("\n", "\t\t\n"),
        "Labels, 2027\n\n" + TABLE.replace("\n", "\n,,,\n").replace(",0", ","),
        TABLE.replace(",", ", ").replace("a,", '"a",').replace(" 0", " -"),
    ],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "table.csv").write_bytes(text.encode())
    sources, targets, counts = LabelTable.read(tmp_path / "table.csv")
    assert (sources, targets) == (["V", "a", "d"], ["V", "w", "x"])
    assert counts.tolist() == [[50, 0, 0], [7, 1, 8], [0, 3, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "no row starts with"),
        (TABLE + "e,1,2.5,3\n", "table.csv:5: expected a label and 3 whole numbers"),
        (TABLE + "a,1,2,3\n", "table.csv:5: each row needs a label of its own"),
        ("source \\ target,w\n", "no counts"),
    ],
)
def test_a_wrong_table(tmp_path, text, message):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(CorpusError, match=message):
        LabelTable.read(tmp_path / "table.csv")
