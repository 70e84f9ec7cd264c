import pytest

from clar_allennlp.data.vector_files import read_vectors
from clar_allennlp.files import CorpusError

ROWS = "the 1 2 \nno\u00a0break 3 4 \n7 5 6 \nrare 7 8 \n"
EXPECTED = [("the", [1, 2]), ("no\u00a0break", [3, 4]), ("7", [5, 6]), ("rare", [7, 8])]


def read(folder, text, first=10, wanted=()):
    path = folder / "stand-in.vec"
    path.write_bytes(text.encode())
    return [(word, vector.tolist()) for word, vector in read_vectors(str(path), first, wanted)]


@pytest.mark.parametrize(
    "text",
    [
        "2519370 2\n" + ROWS,
        ROWS,
        "\ufeff4 2\r\n" + ROWS.replace("\n", "\r\n"),
        "Stand-in vectors\n\n4 2\n" + ROWS.replace("\n", "\n\n"),
        "Vectors 2026\n4 2\n" + ROWS,
        "# a comment\n4 2\n# another\n" + ROWS,
        "# 200000 300\n4 2\n#\n# 2020\n" + ROWS,
        ROWS.replace(" ", "\t"),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_words_with_spaces_and_odd_signs(tmp_path, separator):
    words = ["New York", "#", "_", '"', ". . .", "é"]
    rows = [separator.join([word.replace("é", "e\u0301"), "1", "-2e-1"]) for word in words]
    assert read(tmp_path, "\n".join(rows)) == [(word, pytest.approx([1, -0.2])) for word in words]


def test_later_rows_are_kept_only_for_wanted_words(tmp_path):
    assert read(tmp_path, ROWS, first=1, wanted={"rare"}) == [EXPECTED[0], EXPECTED[3]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 2\na 1 2\nb 1\n", "vec:3: expected 2 numbers, but found 1"),
        ("2 2\na 1 2\nb 1 2 3\n", "vec:3: expected 2 numbers, but found 3"),
        ("2 3\na 1 2\n", "vec:2: expected 3 numbers, but found 2"),
        ("a 1 2\nb 1,5 2\n", "vec:2: expected a word and numbers"),
        ("a 1 nan\n", "vec:1: .* not a finite number"),
        ("", "vec: found no line"),
    ],
)
def test_faults_name_line_and_cause(tmp_path, text, message):
    with pytest.raises(CorpusError, match=message):
        read(tmp_path, text)
