import gzip
import json
import pickle
import tracemalloc

import pytest

from clar_allennlp.files import CorpusError, UserError
from clar_allennlp.files.limits import (
    MAX_LINE_CHARACTERS,
    MAX_PREDICATES,
    MAX_SENTENCE_CHARACTERS,
    MAX_WORDS,
)
from tests.corpus.samples import (
    CONLL2009,
    CONLLU,
    FINNISH,
    JSONL,
    MISC,
    UP1,
    UP2,
    UP2_MERGED,
    UP_ENGLISH,
    WORDS,
    tabbed,
)

CONLL2005 = """\
Ann    NNP  (S(NP*)  -      (A0*)
sleeps VBZ  (VP*))   sleep  (V*)
"""
CONLL2008 = tabbed("""
1 Ann    ann   NNP NNP Ann    ann   NNP 2 SBJ  _        A0
2 sleeps sleep VBZ VBZ sleeps sleep VBZ 0 ROOT sleep.01 _
""")
CONLL2012 = """\
#begin document (nw/x); part 000
nw/x  0  0  Ann     NNP  (TOP(S(NP*)  -      -   -  -  (PERSON)  (ARG0*)  -
nw/x  0  1  sleeps  VBZ  (VP*)))      sleep  01  1  -  *         (V*)     -
"""


def rows(count, ending="_\t_", word="w"):
    return "".join(f"{n}\t{word}\t" + "_\t" * 10 + f"{ending}\n" for n in range(1, count + 1))


MALFORMED = [
    (CONLL2009.replace("\tA1\t_", "\tA1"), 5, "15 columns, but line 3 .* missing APRED"),
    (CONLL2009.replace("\tA0\tA0", "\tA0\tA0\tA1"), 3, "17 columns, but line 4 .* extra APRED"),
    (CONLL2009.replace("root\t_\t_", "root\tY\tgo.01"), 1, "missing APRED columns"),
    (CONLL2009.replace("Y\twollen.01", "_\t_"), 3, "extra APRED columns"),
    (UP_ENGLISH.replace("wollen.01", "_"), 4, "extra APRED columns"),
    (UP1.replace("root\t_\t_", "root\tY\tgo.01"), 1, "missing APRED columns"),
    (CONLL2009.replace("3\tschlafen", "4\tschlafen"), 5, "expected the word ID 3, found '4'"),
    (CONLL2009.replace("1\tHallo", "x\tHallo"), 1, "ID 1 to start a sentence, found 'x'"),
    (CONLL2009.replace("1\tHallo", "0\tHallo"), 1, "ID 1 to start a sentence, found '0'"),
    (CONLL2009.replace("1\tHallo", "2\tHallo").replace("\t", " "), 1, "found '2'"),
    (CONLL2009.replace("1\tHallo", "1.0\tHallo"), 1, "found '1.0'"),
    (CONLL2009.replace("\n2\t", "\n\n2\t"), 5, "ID 1 to start a sentence, found '2'"),
    (CONLL2009.replace("\t2\t2\t", "\t4\t2\t"), 5, "HEAD is '4'.* up to 3"),
    (CONLL2009.replace("\t2\t2\t", "\t2\t_\t"), 5, "PHEAD is '_'"),
    (CONLLU.replace("VM\t_\t0", "VM\t0"), 6, "9 columns, but line 5 .* missing columns"),
    (CONLLU.replace("nsubj\t_", "nsubj\t_\t_"), 5, "11 columns, but line 6 .* extra columns"),
    (CONLL2009.replace("\n\n1", "\n\n1,Ja,ja\n\n1"), 3, "found '1,Ja,ja'"),
    (MISC.replace("2:A1", "1:A1"), 7, "word 1, which has no SrlSense"),
    (MISC.replace("2:A1", "A1"), 7, "a role like SrlRoles=2:A0"),
    (UP2_MERGED.replace("schlafen.01", "_"), 8, "arguments 'A0:1', but no PRED"),
    (UP2_MERGED.replace(" UP:ARGSPANS", ""), 3, "13 columns, but expected 12"),
    (UP2_MERGED.replace("ID FORM", "FORM ID"), 3, "must start with ID"),
    (CONLL2009.replace("3\tschlafen", "#REF!\tschlafen"), 5, "found '#REF!'"),
    (CONLLU.replace("Hallo", "Hal\tlo"), 2, "a tab inside a cell"),
    (CONLL2005, 1, "CoNLL-2005.* isn't read"),
    (CONLL2008, 1, "CoNLL-2008.* isn't read"),
    (CONLL2012, 2, "CoNLL-2012.* isn't read"),
    (CONLL2009.replace("ö", "o").encode("utf-16-le"), 1, "NUL characters.*--encoding"),
    ("He left.\nShe stayed.\n" + JSONL, 1, "found plain text"),
    (JSONL.replace('"arguments"', '"args"'), 2, 'unknown key "args" and no "arguments"'),
    (JSONL.replace('"sense"', '"roleset"'), 2, 'unknown key "roleset" and no "sense"'),
    (JSONL.replace('"frames"', '"Frames"'), 2, 'has "Frames" and no "frames"'),
    (JSONL.replace('"role"', '"label"'), 2, '"role" must be text, but is missing'),
    (JSONL.replace('"predicate"', '"pred"'), 2, '"predicate" must be a word position'),
    ('{"words": ["a"], "predicate": [0]}', 1, 'has "predicate" and no "predicates"'),
    ('{"words": ["a"], "frames": [], "annotated": "false"}', 1, "true or false"),
    (CONLL2009.replace("\tY\twollen", "\tyes\twollen"), 4, "FILLPRED is 'yes'"),
    (CONLL2009.replace("Jörg\tJörg", "\tJörg"), 3, "FORM is empty"),
    (CONLL2009.replace("\t", " ").replace("Jörg", "J K", 1), 3, "spaces in place of tabs"),
    (CONLL2009.replace("\t", " ").replace("Hallo", "Hal lo"), 1, "PHEAD|HEAD|FILLPRED"),
    (FINNISH.replace("3:PBArg_0", "1:PBArg_0"), 3, "word 1, which has no PBSENSE"),
    ("1\tHallo\tINTJ\n", 1, "3 column.*CoNLL-U has 10"),
    (UP2, 3, "--words UD_FILE"),
    (CONLL2009.encode("cp1252"), 3, "not valid utf-8.*--encoding"),
    ((CONLL2009 * 500).encode() + b"\xff", 3001, "not valid utf-8"),
    (JSONL[:-5], 2, "one whole JSON object"),
    ('{"words": ' + "[" * 100_000, 1, "one whole JSON object"),
    (JSONL + "[]", 3, "a sentence must be a JSON object"),
    ('{"sentence": "Hallo"}', 1, '"words" must be a list, but is missing'),
    ('{"words": ["\\ud800"]}', 1, "must be text"),
    ('{"words": ["a"], "pos": []}', 1, '"pos" has 0 items for 1 words'),
    (JSONL.replace('"head": 2', '"head": 3'), 2, '"head" must be a word position from 0 to 2'),
    (JSONL.replace('"head": 2', '"head": 2, "span": [2, 1]'), 2, '"span" must be'),
    (JSONL.replace('"head": 2', '"head": 2, "score": "high"'), 2, '"score" must be a number'),
    (JSONL.replace('"predicate": 2', '"predicate": 1'), 2, "predicate twice"),
    (rows(MAX_WORDS + 9), MAX_WORDS + 1, "more than 5,000 words"),
    (rows(MAX_PREDICATES + 1, ending="Y"), 1, "more than 1,000 predicates"),
    (json.dumps({"words": ["w"] * (MAX_WORDS + 1)}), 1, "more than 5,000 words"),
]


@pytest.mark.parametrize(("content", "line", "cause"), MALFORMED, ids=[c for *_, c in MALFORMED])
def test_a_malformed_file_names_file_line_and_cause(read, content, line, cause):
    with pytest.raises(CorpusError, match=f"corpus:{line}: .*({cause})"):
        read(content)


@pytest.mark.parametrize(
    ("stand_off", "words", "cause"),
    [
        (UP2.replace("A1:3", "A1:4"), CONLLU, ":7: expected an argument like A0:2"),
        (UP2.replace("A1:2-3", "A1:3-2"), CONLLU, ":7: expected an argument like A0:1-2"),
        (UP2, CONLLU.replace("= b", "= c"), ":6: the UD file lacks the sentence b"),
        (UP2.replace("3\tschlafen.01\tA0:1\t_\n", ""), CONLLU, ":6: .*2 words, but 3 at .*ud:5"),
        (CONLL2009, CONLLU, ":1: --words is for UP 2.0"),
        (JSONL, CONLLU, ":1: --words is for UP 2.0"),
    ],
    ids=["head", "span", "absent", "length", "conll2009", "jsonl"],
)
def test_up2_must_fit_its_ud_file(read, stand_off, words, cause):
    with pytest.raises(CorpusError, match=cause):
        read(stand_off, words)


@pytest.mark.parametrize("content", ["", "\n\n", "# a comment\n", "Only some prose.\n"])
def test_an_empty_corpus_is_refused(read, content):
    with pytest.raises(CorpusError, match="corpus: no sentences"):
        read(content)


@pytest.mark.parametrize(
    ("good", "bad", "line"),
    [
        (CONLL2009, CONLL2009.replace("\t2\t2\t", "\t4\t2\t"), 5),
        (CONLL2009, CONLL2009.replace("2\twill", "x\twill"), 4),
        (CONLL2009, CONLL2009.replace("\n2\t", "\n\n2\t"), 5),
        (CONLL2009, CONLL2009.replace("1\tJörg", "7\tJörg"), 3),
        (CONLLU, CONLLU.replace("VM\t_\t0", "VM\t0"), 6),
        (JSONL, JSONL.replace('"head": 2', '"head": 3'), 2),
        (JSONL, JSONL[:-5] + "\n", 2),
    ],
    ids=["head", "id", "blank-line", "first-id", "width", "json-value", "json-syntax"],
)
def test_a_caller_may_have_a_bad_sentence_reported_and_skipped(read, good, bad, line):
    errors = []
    sentences = read(bad + good, on_error=errors.append)
    assert [sentence.words for sentence in sentences] == [WORDS[0], *WORDS]
    assert [error.line for error in errors] == [line]
    assert sentences[-1].source == read(good)[-1].source


def test_a_download_cut_short_is_refused(read):
    with pytest.raises(CorpusError, match="damaged or cut short"):
        read(gzip.compress(CONLL2009.encode())[:-20])


def test_an_unknown_encoding_is_the_users_mistake(read):
    with pytest.raises(UserError, match="'latin-99' is not a known"):
        read(CONLL2009, encoding="latin-99")


def test_a_sentence_at_the_limits_is_read(read):
    assert len(read(rows(MAX_WORDS))[0].words) == MAX_WORDS
    assert len(read(rows(MAX_PREDICATES, ending="Y"))[0].frames) == MAX_PREDICATES


def test_a_giant_line_is_refused_without_being_held(read):
    bomb = gzip.compress(b"a" * MAX_LINE_CHARACTERS) * 200
    tracemalloc.start()
    try:
        with pytest.raises(CorpusError, match="corpus:1: .*more than 1,000,000 characters"):
            read(bomb)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10 * MAX_LINE_CHARACTERS


def test_many_long_lines_are_refused_too(read):
    with pytest.raises(CorpusError, match="corpus:40: .*more than 20,000,000 characters"):
        read(rows(41, word="w" * (MAX_SENTENCE_CHARACTERS // 40)))


def test_the_error_survives_pickling():
    error = pickle.loads(pickle.dumps(CorpusError("a.conll", 3, "bad")))
    assert (str(error), error.line) == ("a.conll:3: bad", 3)
    assert isinstance(error, ValueError)
