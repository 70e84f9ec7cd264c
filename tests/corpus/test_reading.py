import bz2
import csv
import gzip
import io
import lzma
import unicodedata

import pytest

from clar_allennlp.corpus import Argument, Frame, Sentence, read_corpus
from clar_allennlp.corpus.sniffing import recognise_format
from tests.corpus.samples import (
    BLIND,
    CONLL2009,
    CONLLU,
    FINNISH,
    FRAMES,
    JSONL,
    MISC,
    OWN_COLUMNS,
    UP1,
    UP2,
    UP2_MERGED,
    UP_ENGLISH,
    WITH_FILLPRED,
    WORDS,
    tabbed,
)

LAYOUTS = {
    "conll2009": CONLL2009,
    "up-english": UP_ENGLISH,
    "up1": UP1,
    "finnish": FINNISH,
    "jsonl": JSONL,
    "misc": MISC,
    "up2-merged": UP2_MERGED,
    "up2-merged-bare": UP2_MERGED.partition("\n")[2],
    "up2-merged-old-header": UP2.partition("\n")[0] + "\n" + UP2_MERGED.partition("\n")[2],
    "with-fillpred": WITH_FILLPRED,
    "own-columns": OWN_COLUMNS,
    "conllu": CONLLU,
    "blind": BLIND,
}
UNTIDY = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "trailing-tabs": lambda text: text.replace("\n", "\t\t\n"),
    "repeated-blank-lines": lambda text: "\n \n" + text.replace("\n\n", "\n\n\n \n"),
    "no-blank-lines": lambda text: text.replace("\n\n", "\n").rstrip("\n"),
    "comments": lambda text: text.replace("\n", "\n# checked\n"),
    "title": lambda text: "2009 data, with roles, part one\nID\tFORM\tLEMMA\tPOS\tMORE\n" + text,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "spaces": lambda text: text.replace("\t", "  "),
    "padded-cells": lambda text: text.replace("\t", " \t "),
}


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name not in ("conllu", "blind")])
def test_every_layout_gives_the_same_frames(read, layout):
    sentences = read(LAYOUTS[layout])
    for frame in sentences[1].frames:
        for argument in frame.arguments:
            argument.role = argument.role.replace("PBArg_", "A")
    assert [sentence.words for sentence in sentences] == WORDS
    assert [sentence.frames for sentence in sentences] == FRAMES
    assert all(sentence.annotated for sentence in sentences)


@pytest.mark.parametrize("change", UNTIDY)
def test_untidy_files_give_the_clean_result(read, change):
    for text in LAYOUTS.values():
        if (change, text) != ("title", JSONL):  # there, it may be a sentence
            assert read(UNTIDY[change](text)) == read(text)
    assert read(UNTIDY[change](UP2), UNTIDY[change](CONLLU)) == read(UP2, CONLLU)


def test_conll2009_keeps_gold_and_predicted_columns_apart(read):
    sentence = read(CONLL2009)[1]
    assert sentence.line == 3
    assert sentence == Sentence(
        WORDS[1],
        FRAMES[1],
        lemmas=["Jörg", "wollen", "schlafen"],
        predicted_lemmas=["jörg", "wollen", "schlafen"],
        pos=["PROPN", "VERB", "VERB"],
        predicted_pos=["NOUN", "AUX", "VERB"],
        features=["Case=Nom", "_", "_"],
        heads=[1, -1, 1],
        predicted_heads=[2, -1, 1],
        relations=["nsubj", "root", "xcomp"],
        predicted_relations=["obj", "root", "xcomp"],
    )


def test_plain_conllu_is_unannotated_and_its_predicted_columns_are_copies(read):
    sentence = read(CONLLU)[1]
    assert not sentence.annotated
    assert sentence.pos == sentence.predicted_pos == ["PROPN", "VERB", "VERB"]
    assert sentence.heads == sentence.predicted_heads == [1, -1, 1]
    assert sentence.pos is not sentence.predicted_pos


@pytest.mark.parametrize("ending", ["Y\n", "Y\t_\n"])
def test_blind_files_mark_predicates_only(read, ending):
    text = BLIND if ending == "Y\n" else BLIND.replace("_\n", "_\t_\n").replace("Y\n", ending)
    sentence = read(text)[1]
    assert sentence.frames == [Frame(1), Frame(2)]
    assert not sentence.annotated


def test_pred_counts_without_fillpred_and_a_dash_is_no_predicate(read):
    text = CONLL2009.replace("\tY\t", "\t_\t").replace("obj\t_\t_", "obj\t_\t-")
    assert [sentence.frames for sentence in read(text)] == FRAMES


def test_a_cell_may_hold_several_roles(read):
    arguments = read(CONLL2009.replace("A1", "ACT|PAT"))[1].frames[0].arguments
    assert arguments[1:] == [Argument("ACT", 2), Argument("PAT", 2)]


def test_no_up_sentences_are_unannotated(read):
    no_up = "# propbank = no-up\n1\tHi\thi\tINTJ\tUH\t_\t0\troot\t0:root\t_\t\t\n\n"
    assert [s.annotated for s in read(no_up + UP_ENGLISH + no_up)] == [False, True, True, False]


def test_roles_are_found_after_any_number_of_sentences_without(read):
    assert read(CONLLU * 1300 + FINNISH)[-1] == read(FINNISH)[-1]


def test_up2_takes_its_words_from_the_ud_file(read):
    skipped = tabbed("# sent_id = other\n1 Nein nein INTJ _ _ 0 root _ _")
    sentences = read(UP2, words=skipped + CONLLU)
    assert [sentence.words for sentence in sentences] == WORDS
    assert sentences[1].frames == [
        Frame(1, "wollen.01", [Argument("A0", 0, (0, 0)), Argument("A1", 2, (1, 2))]),
        Frame(2, "schlafen.01", [Argument("A0", 0)]),
    ]


def test_predictor_input_reads_as_marked_predicates(read):
    [sentence] = read(
        '{"language": "de", "words": ["a", "b"], "predicates": [1], "pos": ["X", "V"]}'
    )
    assert (sentence.frames, sentence.predicted_pos) == ([Frame(1)], ["X", "V"])
    assert not sentence.annotated


@pytest.mark.parametrize("word", ["#", "_", '"', "New York", "{", "1", "\u3000", "a\u2028b"])
def test_odd_words_stay_as_they_are(read, word):
    for text in (CONLL2009, UP1):
        assert read(text.replace("Hallo", word))[0].words == [word]


@pytest.mark.parametrize("text", [CONLL2009, UP_ENGLISH, UP1, WITH_FILLPRED], ids=len)
def test_surplus_empty_columns_are_padding(read, text):
    every_row = "\n".join(f"{row}\t_\t_" if "\t" in row else row for row in text.split("\n"))
    assert read(every_row) == read(text.replace("A0\tA0", "A0\tA0\t_")) == read(text)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (MISC.replace("VM\t_\t0", "VM\t_\t3"), 6),
        (CONLL2009.replace("AUX\t_\t_\t0\t0", "AUX\t_\t_\t3\t3"), 4),
        (JSONL.replace('"schlafen"],', '"schlafen"], "heads": [1, 2, 1],'), 2),
    ],
    ids=["conllu", "conll2009", "jsonl"],
)
def test_a_cycle_costs_a_sentence_its_tree_and_is_reported(read, caplog, text, line):
    sentence = read(text)[1]
    assert sentence.frames == FRAMES[1]
    assert sentence.heads is sentence.predicted_heads is sentence.relations is None
    assert f"corpus:{line}: " in caplog.text and "has a cycle" in caplog.text


@pytest.mark.parametrize(("token", "word"), [(" ", " "), ("  ", "  "), ("\t", " "), ("\n\n", " ")])
@pytest.mark.parametrize("position", [0, 1])
def test_spacys_white_space_tokens_are_words(read, token, word, position):
    rows = [["Hi", "hi", "INTJ", "UH", "_", "0", "root", "_", "_"]]
    rows.insert(position, [token, token, "SPACE", "_SP", "_", str(2 - position), "dep", "_", "_"])
    [sentence] = read("".join("\t".join([str(n), *row]) + "\n" for n, row in enumerate(rows, 1)))
    assert (sentence.words[position], sentence.words[1 - position]) == (word, "Hi")
    assert sentence.heads[position] == 1 - position


@pytest.mark.parametrize("word", ['"', '"Hi"', 'a"b', ","])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("width", [0, 20])
def test_a_spreadsheets_quoting_is_undone(read, word, quoting, width):
    text = '# text = "\n' + CONLL2009.replace("Jörg", word)
    saved = io.StringIO()
    rows = (line.split("\t") if line else [] for line in text.splitlines())
    padded = (row + [""] * (width - len(row)) for row in rows)
    csv.writer(saved, delimiter="\t", quoting=quoting).writerows(padded)
    assert read(saved.getvalue()) == read(text)
    assert read(text)[1].words[0] == word
    # Or else `clar label` would take the rows for prose.
    assert recognise_format(enumerate(saved.getvalue().splitlines(), 1))[0] == "conll"


def test_merged_up2_whose_predicates_all_lack_arguments(read):
    rows = [f"{n}\tgeh\t_\tVERB\t_\t_\t{n - 1}\tconj\t_\t_\tgo.01\t_\t_\n" for n in (1, 2, 3)]
    listing = rows[0].replace("_\t_\n", "A0:1\tA0:1-1\n")
    sentences = read("".join([*rows, "\n", listing, "\n", *rows[:2], "\n", *rows]))
    assert [len(sentence.frames) for sentence in sentences] == [3, 1, 2, 3]


def test_conll_x_with_its_projective_columns_is_not_taken_for_conll2008(read):
    (sentence,) = read("1\tEr\ter\tN\tN\t_\t2\tSB\t2\tSB\n2\tging\t_\tV\tV\t_\t0\tROOT\t0\tROOT\n")
    assert (sentence.heads, sentence.relations) == ([1, -1], ["SB", "ROOT"])


def test_quotes_stay_in_a_file_that_has_a_bare_one(read):
    sentences = read(CONLL2009.replace("Hallo", '"').replace("Jörg", '"' * 4))
    assert [sentence.words[0] for sentence in sentences] == ['"', '"' * 4]


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, bytes])
def test_compression_is_told_by_content(read, tmp_path, compress):
    path = tmp_path / "misnamed.gz"
    path.write_bytes(compress(CONLL2009.encode()))
    assert list(read_corpus(path)) == read(CONLL2009)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_one_option_away(read, encoding):
    assert read(CONLL2009.encode(encoding), encoding=encoding) == read(CONLL2009)


def test_sentences_come_before_the_rest_of_the_file_is_read(tmp_path):
    (tmp_path / "corpus").write_text(CONLL2009 + "7\tbroken\n", encoding="utf-8")
    assert next(read_corpus(tmp_path / "corpus")).words == WORDS[0]
