import gzip
import json
from pathlib import Path

import conllu
import pytest

import clar_allennlp as clar
from clar_allennlp.cli.main import main
from clar_allennlp.files import CorpusError, UserError
from clar_allennlp.inference.labeller import Labeller

TEXT = "Sie schrieb dem Kind einen Brief.\n"
TREEBANK = """\
# sent_id = letters-1
# text = Sie schrieb im Haus.
1	Sie	sie	PRON	PPER	_	2	nsubj	2:nsubj	_
2	schrieb	schreiben	VERB	VVFIN	_	0	root	0:root	Note=x
3-4	im	_	_	_	_	_	_	_	_
3	in	in	ADP	APPR	_	5	case	5:case	_
4	dem	der	DET	ART	_	5	det	5:det	_
5	Haus	Haus	NOUN	NN	_	2	obl	2:obl	SpaceAfter=No
6	.	.	PUNCT	$.	_	2	punct	2:punct	_

"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def records(name):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def senses(name):
    """Only the verb's, as the tiny model may take a noun that it never saw for a predicate."""
    corpus = clar.read_corpus(name)
    return [[f.sense for f in s.frames if s.words[f.predicate] != "Haus"] for s in corpus]


def files_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in Path(folder).rglob("*") if p.is_file())


@pytest.fixture
def label(tiny_run):
    return lambda *options: main(["label", str(tiny_run), *options, "--language", "de"])


def test_a_folder_is_labelled_with_one_load_and_each_corpus_keeps_its_format(label, monkeypatch):
    loads, load = [], Labeller.load
    monkeypatch.setattr(Labeller, "load", lambda *a, **k: loads.append(a) or load(*a, **k))
    write("in/a.txt", TEXT), write("in/more/b.conllu", TREEBANK), write("in/.hidden", "\0")
    write("in/c.dev", TREEBANK)
    Path("d.txt.gz").write_bytes(gzip.compress(TEXT.encode()))
    for _ in range(2):  # the second run must not take the first one's output for input
        assert label("in", "d.txt.gz", "--output", "in/out/") == 0
    assert files_in("in/out") == ["a.jsonl", "c.conllu", "d.jsonl.gz", "more/b.conllu"]
    assert all(senses(f"in/out/{name}") == [["schreiben.01"]] for name in files_in("in/out"))
    assert len(loads) == 2


@pytest.mark.parametrize(
    ("inputs", "output", "message"),
    [
        (["a.txt", "a.md"], "out/", "would both be written to out/a.jsonl"),
        (["a.txt", "b.jsonl"], ".", "b.jsonl: the output would replace its own input"),
        (["a.txt", "a.md"], "all.jsonl", "several inputs need a folder"),
        (["empty"], "out/", "the folder has no files"),
    ],
)
def test_nothing_is_started_that_would_lose_work(inputs, output, message):
    names = [write(name, TEXT) for name in ("a.md", "a.txt", "b.jsonl")]
    Path("empty").mkdir()
    with pytest.raises(UserError, match=message):
        clar.label_files("no archive is needed yet", inputs, output)
    assert files_in(".") == names


def test_several_files_to_standard_output(labeller, capsys):
    clar.label_files(labeller, [write("a", TEXT), write("b", "Er kam.")], language="de")
    printed = capsys.readouterr().out
    assert 0 == printed.index("Sie schrieb") < printed.index("Er kam .")


BAD_LINES = '{"words": ["a"]}\n{"words": \n{"words": ["b"], "language": "fr"}\n{"words": ["c"]}\n'


def test_a_bad_line_stops_the_work_unless_told_to_keep_going(label, capsys):
    names = write("a.jsonl", BAD_LINES), write("b.txt", "a\0b"), "missing.txt", write("c.txt", TEXT)
    assert label("a.jsonl", "c.txt", "--output", "out/") == 1
    assert "a.jsonl:2: " in capsys.readouterr().err
    assert files_in("out") == []

    assert label(*names, "--output", "out/", "--keep-going") == 1
    *faults, summary = capsys.readouterr().err.splitlines()
    assert [fault.split()[3] for fault in faults] == [
        *("a.jsonl:2:", "a.jsonl:3:", "b.txt:1:", "missing.txt:")
    ]
    assert "4 bad" in summary
    assert files_in("out") == ["a.jsonl", "c.jsonl"]
    assert [record["words"] for record in records("out/a.jsonl")] == [["a"], ["c"]]
    assert label("c.txt", "--output", "out/", "--keep-going") == 0


def test_keeping_going_past_a_bad_sentence_of_a_treebank(labeller):
    write("in.conllu", TREEBANK + TREEBANK.replace("\t5\tcase", "\t99\tcase") + TREEBANK)
    with pytest.raises(CorpusError, match="in.conllu:16: "):
        clar.label_files(labeller, "in.conllu", "out.conllu", language="de")
    errors = []
    clar.label_files(labeller, "in.conllu", "out.conllu", language="de", on_error=errors.append)
    assert ([error.line for error in errors], len(senses("out.conllu"))) == ([16], 2)


@pytest.mark.parametrize(
    ("input_format", "sentence", "line", "sizes"),
    [
        (None, "Das Kind las. ", 1, [4, 4]),
        ("lines", "Das Kind las.\n", 2, [4, 0, 4]),
        ("words", "Das Kind las.\n", 2, [3, 0, 3]),
        (None, '{"words": ["Sie", "las"], "about": "Kind"}\n', 2, [2, 2]),
        (None, "1\tKind\t_\t_\t_\t_\t0\troot\t_\t_\n\n", 3, [1, 1]),
        (None, "# Kind\n1\tJa\t_\t_\t_\t_\t0\troot\t_\t_\n\n", 5, [1, 1]),
    ],
)
def test_a_bad_byte_costs_only_its_sentence(labeller, input_format, sentence, line, sizes):
    good = sentence.encode()
    Path("in").write_bytes(good + good.replace(b"Kind", b"K\xe4nd") + good)
    options = {"language": "de", "input_format": input_format}
    with pytest.raises(CorpusError, match="--encoding"):
        clar.label_files(labeller, "in", "out.jsonl", **options)
    errors = []
    clar.label_files(labeller, "in", "out.jsonl", **options, on_error=errors.append)
    assert [(error.line, "--encoding" in error.cause) for error in errors] == [(line, True)]
    assert [len(record["words"]) for record in records("out.jsonl")] == sizes


def test_an_empty_list_of_predicates_holds_through_read_corpus(labeller):
    write("in.jsonl", json.dumps({"words": ["Sie", "schrieb", "."], "predicates": []}))
    assert labeller.label(clar.read_corpus("in.jsonl"), "de")[0]["frames"] == []


@pytest.mark.parametrize("output", ["out.jsonl", "out.conllu", "out.conll09"])
def test_blank_lines_keep_the_output_parallel(labeller, output):
    write("in.txt", f"\n{TEXT}\n{TEXT}")
    clar.label_files(labeller, "in.txt", output, language="de", input_format="lines")
    assert senses(output) == [[], ["schreiben.01"], [], ["schreiben.01"]]


def test_json_keys_come_back(labeller):
    given = [
        {
            "id": "a",
            "language": "de",
            "text": "Sie  schrieb",
            "words": ["Sie", "schrieb"],
            "x": [1],
        },
        {"id": 2, "language": "en", "sentence": "She wrote.", "meta": {"page": None}},
        {"id": 3, "language": "en", "sentence": ""},
    ]
    clar.label_files(labeller, write("in.jsonl", "\n".join(map(json.dumps, given))), "out.jsonl")
    for record, answer in zip(given, records("out.jsonl"), strict=True):
        assert record.items() <= answer.items()


def test_a_treebank_comes_back_whole(labeller):
    clar.label_files(labeller, write("in.conllu", TREEBANK), "out.conllu", language="de")
    lines = Path("out.conllu").read_text(encoding="utf-8").splitlines()
    for before, after in zip(TREEBANK.splitlines(), lines, strict=True):
        assert before.split("\t")[:9] == after.split("\t")[:9]
    (sentence,) = conllu.parse("\n".join(lines))
    assert sentence[1]["misc"]["Note"] == "x"
    assert "schreiben.01" in sentence[1]["misc"].values()

    # The functions of the package fit together, and give the same file.
    answers = labeller.label(clar.read_corpus("in.conllu"), language="de")
    clar.write_corpus(answers, "python.conllu")
    assert Path("python.conllu").read_bytes() == Path("out.conllu").read_bytes()
    assert clar.score("out.conllu", "python.conllu").semantic.f1 == 1


@pytest.mark.parametrize(
    ("options", "sign"),
    [
        (["--output", "out.conllup"], "# global.columns = "),
        (["--output", "out.conllu", "--to", "up1"], "\tschreiben.01\tV"),
    ],
)
def test_the_layouts_of_the_proposition_banks(label, options, sign):
    assert label(write("in.conllu", TREEBANK), *options) == 0
    assert sign in Path(options[1]).read_text(encoding="utf-8")
    assert senses(options[1]) == [["schreiben.01"]]


def test_raw_text_comes_out_with_a_tree_that_an_annotation_tool_opens(labeller):
    wrapped = TEXT.replace(" einen", "\neinen")
    clar.label_files(labeller, write("in.txt", wrapped), "out.conllu", language="de")
    (sentence,) = conllu.parse(Path("out.conllu").read_text(encoding="utf-8"))
    assert sentence.metadata["text"] == TEXT.strip()
    assert [word["head"] for word in sentence].count(0) == 1
    assert sentence[1]["lemma"] == "schreiben"


@pytest.mark.parametrize("name", ["ud.conll09", "ud.jsonl", "ud.conllup"])
def test_a_converted_treebank_has_no_marks_and_so_gets_predicates(labeller, name):
    assert main(["convert", write("in.conllu", TREEBANK), name]) == 0
    clar.label_files(labeller, name, "out.jsonl", language="de")
    assert senses("out.jsonl") == [["schreiben.01"]]


def test_the_labels_of_another_language(tiny_run):
    files = [str(tiny_run), write("in.txt", TEXT), "--output", "out.jsonl", "--device", "cpu"]
    assert main(["label", *files, "--language", "nl", "--labels", "de"]) == 0
    (record,) = records("out.jsonl")
    assert record["language"] == "nl"
    assert "A0" in [argument["role"] for argument in record["frames"][0]["arguments"]]


def test_ignoring_trees_gives_the_answer_for_the_words_alone(label, labeller):
    assert label(write("in.conllu", TREEBANK), "--output", "out.jsonl", "--ignore-trees") == 0
    (record,) = records("out.jsonl")
    (bare,) = labeller.label([{"words": record["words"], "lemmas": record["lemmas"]}], "de")
    scores = [[a["score"] for a in r["frames"][0]["arguments"]] for r in (record, bare)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)
    assert scores[0]


def test_the_format_of_srl_bert(label):
    assert label(write("in.txt", TEXT), "--output", "out.json", "--to", "srl_bert") == 0
    (record,) = records("out.json")
    (verb,) = record["verbs"]
    assert (verb["verb"], verb["tags"][1], len(verb["tags"])) == ("schrieb", "B-V", 7)
