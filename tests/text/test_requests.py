import pytest

from clar_allennlp.corpus import Argument, Frame
from clar_allennlp.decoding.spans import add_spans
from clar_allennlp.text.requests import make_request, read_requests


def words(folder, text, language="en", **options):
    (folder / "in").write_bytes(text.encode())
    return [request.sentence.words for request in read_requests(folder / "in", language, **options)]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Dr. Li didn't go. We did.", "Dr. Li did n't go . | We did ."),
        ("zh", "我喜欢北京。他们来了！", "我 喜欢 北京 。 | 他们 来 了 ！"),
        ("ko", "그는 왔다.", "그는 왔다 ."),
        ("es_ancora", "¿Vino? Sí.", "¿ Vino ? | Sí ."),
        ("qqq", "\ufeffa bed.\r\n\r\n \r\nc", "a bed . | c"),
        ("en", "1 is a number and 2 is 1 more than 1", "1 is a number and 2 is 1 more than 1"),
    ],
)
def test_raw_text(tmp_path, language, text, expected):
    assert words(tmp_path, text, language) == [part.split() for part in expected.split("|")]


def test_lines_are_not_split_when_they_are_sentences(tmp_path):
    assert words(tmp_path, "Go. Now.", input_format="lines") == [["Go", ".", "Now", "."]]


@pytest.mark.parametrize(
    ("row", "given"),
    [
        ("1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_", False),
        ("1 Go go VERB _ _ 0 root _ _", False),
        ("1\tGo\tgo\tgo\tV\tV\t_\t_\t0\t0\tR\tR\tY", True),
        ("1 Go go go V V _ _ 0 0 R R Y go.01 _", True),
        ("1 Go go go V V _ _ 0 0 R R Y _", True),
        ('{"words": ["Go"]}', False),
        ('{"words": ["Go"], "predicates": []}', True),
    ],
)
def test_the_content_tells_the_format(tmp_path, row, given):
    (tmp_path / "in").write_text(f"# a comment\n\n{row}\n")
    (request,) = read_requests(tmp_path / "in", "en")
    assert (request.sentence.words, request.predicates_given) == (["Go"], given)


def test_a_span_leaves_out_the_predicate_and_the_other_arguments():
    text, heads = "The man is a very good cook .", [1, 6, 6, 6, 5, 6, -1, 6]
    frame = Frame(2, "be.01", [Argument("A1", 1), Argument("A2", 6)])
    add_spans(text.split(), heads, [frame])
    assert [argument.span for argument in frame.arguments] == [(0, 1), (3, 6)]


def test_a_guessed_tree_may_have_a_cycle():
    frame = Frame(3, "go.01", [Argument("A0", 1)])
    add_spans(list("abcd"), [1, 2, 0, -1], [frame])
    assert frame.arguments[0].span == (0, 2)


def test_comments_before_json_lines(tmp_path):
    (tmp_path / "in").write_text('# My corpus\n# Version two\n{"sentence": "She ran."}\n')
    [request] = read_requests(tmp_path / "in", "en")
    assert request.sentence.words == ["She", "ran", "."]


def test_a_very_long_run_without_spaces_is_one_word(tmp_path):
    (tmp_path / "in").write_text("Go " + "(" * 100_000)
    [request] = read_requests(tmp_path / "in", "en")
    assert request.sentence.words == ["Go", "(" * 100_000]


def test_offsets_count_the_files_own_characters(tmp_path):
    line = "Das Ma\u0308dchen ging. Es ho\u0308rte zu."
    (tmp_path / "in").write_text(line, encoding="utf-8")
    _, request = read_requests(tmp_path / "in", "de")
    record = request.to_json()
    assert (record["start"], record["offsets"][1]) == (19, [3, 9])
    assert record["words"][1] == line[22:28]
    assert request.sentence.words[1] == "h\u00f6rte"  # which the model sees


@pytest.mark.parametrize("input_format", ["lines", "words"])
def test_a_blank_line_is_an_empty_sentence(tmp_path, input_format):
    assert words(tmp_path, "a\n\n \nb\n", input_format=input_format) == [["a"], [], [], ["b"]]


def test_a_skipped_line_leaves_an_empty_sentence(tmp_path):
    errors = []
    text = "a\n" + "b " * 5001 + "\nc"
    assert words(tmp_path, text, input_format="words", on_error=errors.append) == [["a"], [], ["c"]]
    assert [error.line for error in errors] == [2]


@pytest.mark.parametrize("content", [{"words": ["Go"]}, {"sentence": "Go"}, {"words": []}])
def test_other_json_keys_are_kept(content):
    record = {"id": 7, "language": "en", "text": "Go!", "meta": {"a": [1, None]}, **content}
    assert record.items() <= make_request(record, "de").to_json().items()
