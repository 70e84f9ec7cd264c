import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clar_allennlp.corpus.label_pairs import read_label_pairs
from clar_allennlp.files import CorpusError, UserError

PAIRS = {"TIME": "ARGM-TMP", "$,": "PUNCT", "#": "SYM", "Größe": "ARG2"}
TABLE = "".join(f"{target}\t{source}\n" for target, source in PAIRS.items())
QUOTED = TABLE.replace("$,", '"$,"').replace("\t", ",")


def read(folder, text, encoding="utf-8"):
    (folder / "pairs.csv").write_bytes(text.encode(encoding))
    return read_label_pairs(folder / "pairs.csv", encoding)


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\t", ";").replace("\n", ";;\n;;;\n"),
        TABLE.replace("\t", "   ").replace("\n", "  \n\n"),
        QUOTED.replace(",PUNCT", " , PUNCT "),
        "# what I know, so far\n" + QUOTED + "DUR,\n" + QUOTED,
        "My pairs, May 2027\n\nTarget label,Source label\n" + QUOTED,
        "note;SOURCE;target\n" + "".join(f"a, b;{s};{t}\n" for t, s in PAIRS.items()),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    assert read(tmp_path, text) == PAIRS


def test_another_encoding(tmp_path):
    assert read(tmp_path, TABLE, "utf-16") == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Pairs\n" + TABLE, "pairs.csv:1: expected a target label .* `target,source`"),
        (TABLE + "A\tB\tC\n", "pairs.csv:5: expected a target label"),
        (TABLE + "TIME\tARG1\n", "pairs.csv:5: .* already paired with 'ARGM-TMP' on line 1"),
        ("target,source\n", "pairs.csv: the table has no pair"),
    ],
)
def test_a_wrong_table(tmp_path, text, message):
    with pytest.raises(CorpusError, match=message):
        read(tmp_path, text)


def test_a_mapping():
    assert read_label_pairs(PAIRS) == PAIRS
    with pytest.raises(UserError, match="must be one source label"):
        read_label_pairs({"TIME": ["ARGM-TMP", "ARGM-LOC"]})


LABELS = st.text('aB1-_$,;:"', min_size=1, max_size=4)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.dictionaries(LABELS, LABELS, min_size=1, max_size=5), st.sampled_from("\t;, "))
def test_any_labels_come_back_from_under_a_header(tmp_path_factory, pairs, separator):
    path = tmp_path_factory.getbasetemp() / "any_pairs.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("target", "source"), *pairs.items()])
    assert read_label_pairs(path) == pairs
