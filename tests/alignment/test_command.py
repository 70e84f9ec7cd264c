import csv
import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.cli.main import main
from clar_allennlp.corpus import Argument, Frame, Sentence, write_corpus
from tests.alignment.pairs import DECIDE, GIVE, UNLINKED, predicate_pairs, sentence, write_pairs
from tests.corpus.samples import CONLLU, UP2
from tests.stand_ins import sample_words
from tests.training import command

CORPUS = [GIVE, UNLINKED, DECIDE]
PAIRS = [[(1, 6)], [], [(1, 2), (2, 3)]]
FIRST, LAST = "0-0 1-6 2-2 3-3 4-4 5-5", "0-1 1-2 2-3 3-4"


@pytest.fixture
def align(tmp_path, monkeypatch, capsys):
    """Returns the records and the summary, or else the error."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        code = main(["align", "--output", "out.jsonl", "--json", *map(str, arguments)])
        printed = capsys.readouterr()
        if code:
            assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
            return printed.err
        lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
        return [*map(json.loads, lines)], json.loads(printed.out)

    return run


def rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("extension", ["conll09", "conllu.gz", "jsonl"])
def test_any_corpus_format(tmp_path, align, extension):
    records, summary = align(*write_pairs(tmp_path, CORPUS, extension))
    assert [*map(predicate_pairs, records)] == PAIRS
    assert records[0]["pairs"][0]["lemmas"] == ["gave", "gegeben"]
    assert {"source": 3, "target": 3, "roles": ["ARG2", "A2"]} in records[0]["pairs"][0][
        "arguments"
    ]
    assert summary["kinds"] == {"V-V": 2, "N-V": 1, "V-N": 0, "N-N": 0}
    assert (summary["alpha"], summary["beta"]) == (0.15, 0.1)


def test_a_stand_off_file_with_its_words(tmp_path, align):
    for name, text in ("up", UP2), ("ud", CONLLU):
        (tmp_path / name).write_text(text, encoding="utf-8")
    main(["convert", "up", "joined.conll09", "--words", "ud"])
    (tmp_path / "links").write_text("0-0\n0-0 1-1 2-2\n")
    assert "--words UD_FILE" in align("up", "joined.conll09", "--links", "links")
    records, _ = align("up", "joined.conll09", "--links", "links", "--source-words", "ud")
    assert predicate_pairs(records[1]) == [(1, 1), (2, 2)]


def test_the_table_and_the_lexicon(tmp_path, align):
    align(*write_pairs(tmp_path, [*CORPUS, GIVE]), "--table", "t.csv", "--lexicon", "l.csv")
    assert rows(tmp_path / "t.csv") == [
        ["source \\ target", "A0", "A1", "A2", "V"],
        ["ARG0", "4", "0", "0", "0"],
        ["ARG1", "0", "3", "0", "0"],
        ["ARG2", "0", "0", "2", "0"],
        ["V", "0", "0", "0", "4"],
    ]
    assert rows(tmp_path / "l.csv")[1:3] == [
        ["gave", "gegeben", "2", "1.0", "1.0"],
        ["decision", "entschied", "1", "1.0", "1.0"],
    ]


def test_words_and_labels_stay_text(tmp_path, align):
    side = sentence("<script> =cmd()", {1: {0: "@<b>$x$"}})
    outputs = "--table", "t.csv", "--lexicon", "l.csv", "--html", "v.html", "--heat-map", "h.svg"
    align(*write_pairs(tmp_path, [SentencePair(side, side, [(0, 0), (1, 1)])]), *outputs)
    assert rows(tmp_path / "t.csv")[1][0] == "'@<b>$x$"
    assert rows(tmp_path / "l.csv")[1][:2] == ["'=cmd()"] * 2
    page = (tmp_path / "v.html").read_text(encoding="utf-8")
    assert page.count("&lt;script&gt;") == 4  # on both lines, and in both columns
    assert "<script" not in page
    assert "<b>" not in page
    assert "@<b>$x$" in ElementTree.parse(tmp_path / "h.svg").getroot().itertext()


def test_outputs_of_an_alignment_without_pairs(tmp_path, align):
    outputs = "--html", "v.html", "--heat-map", "h.png", "--save-model", "m"
    records, _ = align(*write_pairs(tmp_path, [UNLINKED]), *outputs)
    assert records == [{"pairs": []}]
    assert (tmp_path / "h.png").read_bytes().startswith(b"\x89PNG")


def test_a_saved_model_and_saved_links_give_the_same_output(tmp_path, align):
    files = write_pairs(tmp_path, CORPUS)
    first = align(*files, "--alpha", "0.4", "--save-model", "m", "--save-links", "saved")
    assert align(*files[:3], "saved", "--model", "m") == first
    assert align(*files, "--model", "m", "--beta", "0")[1] == {**first[1], "beta": 0}
    swapped = [SentencePair(target, source, []) for source, target, _ in CORPUS]
    assert "the other way round" in align(*write_pairs(tmp_path, swapped), "--model", "m")


def test_several_processes_and_a_pipe(tmp_path):
    source, *others = write_pairs(tmp_path, CORPUS * 400)
    text = (tmp_path / source).read_text(encoding="utf-8")
    one, two = (command("clar", "align", "-", *others, "--jobs", n, input=text) for n in (1, 2))
    assert [predicate_pairs(json.loads(line)) for line in two.stdout.splitlines()] == PAIRS * 400
    assert (one.stdout, one.stderr) == (two.stdout, two.stderr)
    assert two.stderr.startswith("1,200 predicate pairs in 1,200 sentence pairs: V-V 800, N-V 400")


@pytest.mark.parametrize("sign", [signal.SIGTERM, signal.SIGKILL])
def test_the_workers_end_with_a_killed_command(tmp_path, sign):
    files = write_pairs(tmp_path, CORPUS * 1_000)
    arguments = [sys.executable, "-m", "clar_allennlp.cli", "align", *files, "--jobs", "2"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, start_new_session=True) as process:
        process.stdout.read(1)  # the last pass has started, and waits for its output to be read
        process.send_signal(sign)
        try:
            process.communicate(timeout=60)  # the output ends once no worker holds it open
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode == -sign


def test_an_error_in_a_late_chunk_names_its_line(tmp_path, align):
    files = write_pairs(tmp_path, CORPUS * 400)
    lines = (tmp_path / files[1]).read_text(encoding="utf-8").splitlines()
    lines[-3] += "\textra"
    (tmp_path / files[1]).write_text("\n".join(lines), encoding="utf-8")
    assert f"target.conll09:{len(lines) - 2}: " in align(*files, "--jobs", 2)


def test_scores_against_gold_word_links(tmp_path, align):
    (tmp_path / "gold").write_text("1-6 0-0\n1-1\n1p2 2-2\n")
    _, summary = align(*write_pairs(tmp_path, CORPUS), "--gold", "gold")
    counts = [summary["gold"]["predicates"][key] for key in ("correct", "predicted", "gold")]
    assert counts == [1, 2, 3]
    assert summary["gold"]["word_error_rate"] == pytest.approx(1 - (2 + 3) / (10 + 4))


def test_scores_against_gold_arguments(tmp_path, align):
    arguments = [{"source": 0, "target": 0}, {"source": 3, "target": 5}]
    gold = [{"pairs": [{"source": 1, "target": 6, "arguments": arguments}]}, *[{"pairs": []}] * 2]
    (tmp_path / "gold").write_text("\n".join(map(json.dumps, gold)))
    files = write_pairs(tmp_path, CORPUS)
    scores = align(*files, "--gold", "gold")[1]["gold"]
    assert (scores["predicates"]["precision"], scores["predicates"]["recall"]) == (1 / 3, 1)
    assert (scores["arguments"]["precision"], scores["arguments"]["recall"]) == (1 / 6, 1 / 2)
    align(*files, "--output", "all")
    assert align(*files, "--gold", "all", "--verbs-only")[1]["gold"]["predicates"]["f1"] == 1
    for wrong, message in [
        (gold[:2], "2 line(s) for 3 sentence"),
        ([*gold[:2], {"pairs": [{"source": 9, "target": 0}]}], "gold:3: 9 and 0 are not 0-based"),
        ([{"pairs": [[1, 6]]}, *gold[1:]], "gold:1: expected"),
    ]:
        (tmp_path / "gold").write_text("\n".join(map(json.dumps, wrong)))
        assert message in align(*files, "--gold", "gold")


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{FIRST}\r\n\r\n{LAST}\r\n",
        f"{FIRST}\t\t\n\t\n{LAST}",
        f"Links, English to German\n# by a model\n{FIRST}\n\n{LAST}\n\n\n",
        f"{FIRST.replace(' ', ', ')}\n\n{LAST.replace('-', 'P')}\n",
        f"\n{FIRST}\n\n\n0-0\n\n\n{LAST}\n",  # the lines with links are enough for all the pairs
    ],
)
def test_links_as_people_save_them(tmp_path, align, text):
    files = write_pairs(tmp_path, CORPUS)
    clean, _ = align(*files)
    (tmp_path / "links").write_bytes(text.encode())
    assert align(*files)[0] == clean


@pytest.mark.parametrize("extension", ["conll09", "jsonl"])
def test_corpora_as_people_save_them(tmp_path, align, extension):
    files = write_pairs(tmp_path, CORPUS, extension)
    clean = align(*files)
    text = (tmp_path / files[0]).read_text(encoding="utf-8").replace("\n\n", "\n")
    title = "# Corpus" if extension == "jsonl" else "1 Corpus"
    (tmp_path / files[0]).write_bytes(
        f"{title}\n\n{text}".replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert align(*files) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{FIRST}\n{LAST}\n", "2 line(s) of links for 3 sentence pair(s)"),
        (f"{FIRST}\n\n\n{LAST}\n", "4 line(s) of links for 3"),
        (
            "0-0 6-7\n\n1-1\n",
            "links:1: the link 6-7 is out of range for sentences of 6 and 7 words",
        ),
        ("1-1 6-7\n\n1-1\n", "(1-based); pass --links-base 1"),
        (f"Links\n\n{FIRST}\n0-0\n\n", "starts and ends with blank lines"),
        ("0-0 6-1\n\n0-0\n", "source and target swapped"),
        ("0-0\n\n0-40\n", "links:3: the link 0-40 is out of range"),
        ("0-0\n\n0:1\n", "links:3: expected links like 0-1, found '0:1'"),
    ],
)
def test_wrong_links(tmp_path, align, text, message):
    files = write_pairs(tmp_path, CORPUS)
    (tmp_path / "links").write_text(text)
    assert message in align(*files)


def test_even_one_line_without_a_0_must_say_how_it_counts(tmp_path, align):
    side = sentence("rain falls here .", {1: {0: "A0"}})
    files = write_pairs(tmp_path, [SentencePair(side, side, [(1, 1), (2, 2), (3, 3)])])
    assert "seems to count words from 1" in align(*files)
    found = [align(*files, "--links-base", base)[0][0]["pairs"][0] for base in (0, 1)]
    assert [len(pair["arguments"]) for pair in found] == [1, 2]
    (tmp_path / "gold").write_text("2-2\n")
    assert "pass --gold-base 1" in align(*files, "--links-base", 1, "--gold", "gold")


@pytest.mark.parametrize(
    ("text", "base", "swapped", "other_base"),
    [
        ("6-1 2-2\n\n0-0\n", [], True, False),  # the first line alone would fit from 1 too
        ("6-1 2-2\n\n1-1\n", ["--links-base", 0], True, True),
        ("6-7\n\n1-1\n", ["--links-base", 0], False, True),
        ("7-2\n\n1-1\n", ["--links-base", 1], True, False),
        ("0-0 1-6\n\n1-1\n", ["--links-base", 1], False, True),
    ],
)
def test_the_advice_on_a_link_out_of_range(tmp_path, align, text, base, swapped, other_base):
    files = write_pairs(tmp_path, CORPUS)
    (tmp_path / "links").write_text(text)
    error = align(*files, *base)
    assert ("swapped" in error, "pass --links-base" in error) == (swapped, other_base)


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from([*"0123-p? ,\n\n#x²", "0-1", "9" * 30]), max_size=12).map("".join))
def test_any_links_file_is_read_or_refused(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("links")
    files = write_pairs(folder, [GIVE, DECIDE])
    (folder / "links").write_text(text, encoding="utf-8")
    code = main(["align", *files, "--overlap-only", "--output", str(folder / "out")])
    assert (code, (folder / "out").exists()) in [(0, True), (1, False)]


def test_mistakes_in_the_corpora(tmp_path, align):
    source, target, *links = write_pairs(tmp_path, CORPUS)
    bare = [replace(pair.target, frames=[], annotated=False) for pair in CORPUS]
    crowded = Sentence(["w"] * 502, [Frame(0, "w.01", [Argument("A", n) for n in range(1, 502)])])
    for name, corpus, message in [
        ("short.conll09", [GIVE.target], "has 3 sentence(s), and short.conll09 has 1"),
        ("bare.conllu", bare, "bare.conllu: it has no roles; to label it, pass --archive"),
        ("bare.conll09", bare, "bare.conll09: it has no roles"),
        ("empty.jsonl", [], "empty.jsonl: no sentences found"),
        (
            "big.jsonl",
            [GIVE.target, crowded, crowded],
            "big.jsonl:2: the sentence has more than 500",
        ),
    ]:
        write_corpus(corpus, tmp_path / name)
        assert message in align(source, name, *links)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--table links", "would replace its own input"),
        ("--table same --lexicon same", "named for two outputs"),
        ("--heat-map map.csv", "a heat map ends in"),
        ("--archive model.tar.gz", "--languages L1 L2"),
        ("--archive model.tar.gz --languages en de", "model.tar.gz"),
        ("--gold - --model -", "only one of the files can be standard input"),
        ("--tune --alpha 0.2", "go with neither"),
        ("--predicate-share 1", "less than 1"),
        ("--threshold 2", "--threshold: 2.0 is not from 0 to 1"),
        ("--beta nan", "--beta: nan is not from 0 to 1"),
        ("--model links", "links: this is no alignment model"),
    ],
)
def test_mistakes_in_the_options(tmp_path, align, options, message):
    assert message in align(*write_pairs(tmp_path, CORPUS), *options.split())


def test_an_encoder_links_sentences_longer_than_its_window(tmp_path, align, tiny_bert):
    words = sample_words("en")[:150]
    source = Sentence(words, [Frame(140, "a.01", [Argument("A0", 3)])])
    target = Sentence(words[::-1], [Frame(9, "b.01", [Argument("A1", 146)])])
    files = write_pairs(tmp_path, [SentencePair(source, target, [])])[:2]
    [record], _ = align(*files, "--encoder", tiny_bert, "--save-links", "found")
    assert record["pairs"][0]["arguments"][1] == {"source": 3, "target": 146, "roles": ["A0", "A1"]}
    assert {f"{n}-{149 - n}" for n in range(150)} <= set((tmp_path / "found").read_text().split())
    assert "can't load the encoder" in align(*files, "--encoder", tmp_path)


def test_an_archive_labels_text(tmp_path, align, tiny_run):
    (tmp_path / "en").write_text("\nShe wrote the child a letter .\n\n")
    (tmp_path / "de").write_text("Kapitel\nSie schrieb dem Kind einen Brief .\n")
    (tmp_path / "links").write_text("\n0-0 1-1 2-2 3-3 4-4 5-5\n")
    labelling = "en", "de", "--archive", tiny_run, "--languages", "en", "de"
    records, _ = align(*labelling, "--links", "links")
    assert records[0] == {"pairs": []}
    roles = [argument["roles"] for argument in records[1]["pairs"][0]["arguments"]]
    assert roles == [["V", "V"], ["ARG0", "A0"], ["ARG2", "A2"], ["ARG1", "A1"]]
    assert "it knows de, en" in align(*labelling[:-1], "fr")


def test_text_that_is_split_here_shows_its_words(tmp_path, align, tiny_run):
    (tmp_path / "de").write_text("Ja, sie kam.\nGut.\n")
    (tmp_path / "half").write_text("Ja, sie kam.\n\n")
    labelling = "de", "half", "--archive", tiny_run, "--languages", "de", "de"
    words = ["Ja", ",", "sie", "kam", "."]
    assert [r["words"] for r in align(*labelling)[0]] == [[words, words], [["Gut", "."], []]]
    assert "words that no file has" in align(*labelling, "--save-links", "links")


@pytest.mark.parametrize("extension", ["conllu", "conll09"])
def test_an_archive_adds_tagged_verbs_and_keeps_given_roles(tmp_path, align, tiny_run, extension):
    words, tags = ["Die", "Entscheidung", "kam"], ["VERB", "NOUN", "VERB"]
    given = sentence(" ".join(words), {0: {}, 1: {}, 2: {1: "mine"}})
    pair = SentencePair(given, Sentence(words, pos=tags, annotated=False), [])
    files = write_pairs(tmp_path, [pair], extension)[:2]
    labelling = *files, "--archive", tiny_run, "--languages", "de", "de"
    [record], _ = align(*labelling)  # the same words, so the archive's encoder links them
    assert predicate_pairs(record) == [(0, 0), (1, 1), (2, 2)]
    assert predicate_pairs(align(*labelling, "--verbs-only")[0][0]) == [(0, 0), (2, 2)]
    [record], _ = align(files[0], files[0], *labelling[2:])
    assert record["pairs"][2]["arguments"][1]["roles"] == ["mine", "mine"]
