"""Treebanks and JSON records come back whole. The `conllu` package reads what is written."""

import json
import unicodedata
from dataclasses import replace

import conllu
import pytest

from clar_allennlp.bitext.passages import read_passages
from clar_allennlp.corpus import (
    OUTPUT_FORMATS,
    Argument,
    Frame,
    read_corpus,
    sentence_to_json,
    write_corpus,
)
from tests.corpus.samples import (
    CONLL2009,
    CONLLU,
    FINNISH,
    FRAMES,
    MISC,
    OWN_COLUMNS,
    UP1,
    UP2,
    UP2_MERGED,
    UP_ENGLISH,
    tabbed,
)

TREEBANK = tabbed("""
# newdoc id = d
# sent_id = s1
# text = Geh zum Arzt!
1   Geh   gehen VERB  VVIMP Mood=Imp 0 root  0:root    _
1.1 du    du    PRON  PPER  _        _ _     1:nsubj   CopyOf=-1
2-3 zum   _     _     _     _        _ _     _         _
2   zu    zu    ADP   APPR  _        4 case  4:case    _
3   dem   der   DET   ART   _        4 det   4:det     _
4   Arzt  Arzt  NOUN  NN    _        1 obl   1:obl:zu  SpaceAfter=No
5   !     !     PUNCT $.    _        1 punct 1:punct   _
""")
GO = Frame(0, "gehen.01", [Argument("A4", 3)])
LABELLED = TREEBANK.replace("0:root\t_", "0:root\tSrlSense=gehen.01").replace(
    "SpaceAfter=No", "SpaceAfter=No|SrlRoles=1:A4"
)


@pytest.fixture
def written(tmp_path):
    def write(sentences, name="conllu"):
        write_corpus(sentences, tmp_path / "out", format=name)
        return (tmp_path / "out").read_text(encoding="utf-8")

    return write


def with_frames(sentence, *frames):
    return replace(sentence, frames=list(frames), annotated=True)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (TREEBANK, "conllu"),
        (LABELLED, "conllu"),
        (FINNISH + CONLLU, "conllu"),
        (MISC.replace("VM\t_\t0", "VM\t_\t3"), "conllu"),
        (UP2_MERGED.partition(" UP:")[0] + "\n" + MISC, "conllu"),
        (UP2_MERGED, "conllup"),
        (UP_ENGLISH.replace("2:xcomp\t_\n", "2:xcomp\t_\t_\t_\t_\n"), "up1"),
        ("# checked\n" + CONLL2009.replace("AUX\t_\t_\t0", "AUX\t_\t_\t3"), "conll09"),
    ],
    ids=["plain", "misc", "finnish", "cycle", "header", "up2", "up1", "conll2009"],
)
def test_a_file_comes_back_byte_for_byte(read, written, text, name):
    assert written(read(text), name) == text


def test_labelling_adds_only_the_roles(read, written):
    [sentence] = read(TREEBANK)
    assert written([with_frames(sentence, GO)]) == LABELLED
    [tokens] = conllu.parse(LABELLED)
    assert tokens.filter(form="Arzt")[0]["misc"] == {"SpaceAfter": "No", "SrlRoles": "1:A4"}
    assert read(LABELLED)[0].frames == [GO]


def test_a_record_remembers_its_lines_and_edits_to_it_count(read, written):
    record = sentence_to_json(with_frames(read(TREEBANK)[0], GO))
    record["language"] = "de"
    assert written([record]) == LABELLED
    record["frames"][0]["arguments"][0]["role"] = "A1"
    record["lemmas"][3] = "Ärztin"
    assert written([record]) == LABELLED.replace("A4", "A1").replace("Arzt\tNOUN", "Ärztin\tNOUN")


def test_rows_that_no_longer_fit_the_words_are_not_used(read, written):
    record = sentence_to_json(read(TREEBANK)[0])
    for key in [key for key in record if key != "words"]:
        del record[key]
    record["words"] = ["Geh", "!"]
    [tokens] = conllu.parse(written([record]))
    assert ([token["form"] for token in tokens], tokens.metadata["sent_id"]) == (["Geh", "!"], "s1")


@pytest.mark.parametrize("name", ["jsonl", "conllup", "up1"])
@pytest.mark.parametrize(
    "text", [LABELLED, LABELLED.replace("0\troot", "4\troot")], ids=["tree", "cycle"]
)
def test_a_treebank_survives_another_format(read, written, text, name):
    assert written(read(written(read(text), name))) == text


def test_json_lines_get_a_treebanks_id_and_text(read, written):
    record = json.loads(written(read(TREEBANK), "jsonl"))
    assert (record["id"], record["text"]) == ("s1", "Geh zum Arzt!")


@pytest.mark.parametrize("text", [MISC, FINNISH, UP1, UP_ENGLISH, UP2_MERGED], ids=len)
@pytest.mark.parametrize("name", OUTPUT_FORMATS)
def test_new_roles_replace_the_old(read, written, text, name):
    frame = Frame(0, "new.01", [Argument("PBArg_2", 1), Argument("A3", 2)])
    output = written([with_frames(read(text)[1], frame)], name)
    assert read(output)[0].frames == [frame]
    assert not any(old in output for old in ("wollen.01", "A0", "PBArg_0"))


def test_finnish_propbanks_places_serve_its_untouched_sentences_too(read, written):
    frame = Frame(1, "haluta.1", [Argument("PBArg_0", 0)])
    output = written(with_frames(sentence, frame) for sentence in read(FINNISH + CONLLU)[1::2])
    assert [tokens[0]["deps"] for tokens in conllu.parse(output)] == [
        [("PBArg_0", 2), ("nsubj", 3)],
        [("PBArg_0", 2)],
    ]
    assert output.count("PBSENSE=haluta.1") == 2


@pytest.mark.parametrize("text", [CONLL2009, UP1, UP_ENGLISH, UP2_MERGED, OWN_COLUMNS], ids=len)
def test_conllu_has_ten_columns_whatever_the_input(read, written, text):
    output = written(read(text))
    assert {line.count("\t") for line in output.splitlines() if line[:1].isdigit()} == {9}
    assert conllu.parse(output)[1].filter(id=1)[0]["misc"]["SrlRoles"] == "2:A0,3:A0"
    assert [(s.frames, s.annotated) for s in read(output)] == [(own, True) for own in FRAMES]


def test_conllup_names_its_columns_and_keeps_spans(read, written):
    output = written(read(UP2, CONLLU), "conllup")
    will = conllu.parse(output)[1][1]
    assert (will["xpos"], will["up:pred"], will["up:argspans"]) == (
        "VM",
        "wollen.01",
        "A0:1-1|A1:2-3",
    )
    assert read(output) == read(UP2, CONLLU)


def test_unknown_columns_stay_columns_or_go_to_misc(read, written):
    assert conllu.parse(written(read(OWN_COLUMNS), "conllup"))[1][0]["name:type"] == "person"
    assert conllu.parse(written(read(OWN_COLUMNS)))[1][0]["misc"]["NAME:TYPE"] == "person"


def test_a_models_guesses_do_not_fill_a_treebanks_empty_columns(read, written):
    text = tabbed("1 Geh _ _ _ _ _ _ _ _")
    guessed = replace(read(text)[0], predicted_heads=[-1], predicted_lemmas=["gehen"])
    assert written([guessed]) == text


def test_raw_text_becomes_conllu_for_an_annotation_tool(written):
    record = {
        "text": "Geh zum\nArzt!",
        "words": ["Geh", "zu", "dem", "Arzt", "!"],
        "offsets": [[0, 3], [4, 7], [4, 7], [8, 12], [12, 13]],
        "predicted_heads": [-1, 3, 3, 0, 0],
        "predicted_relations": ["root", "case", "det", "obl", "punct"],
        "predicted_lemmas": ["gehen", "_", "_", "_", "_"],
        "frames": [{"predicate": 0, "sense": "gehen.01", "arguments": []}],
        "language": "de",
    }
    assert written([record]) == tabbed("""
# sent_id = 1
# text = Geh zum Arzt!
# language = de
1   Geh  gehen _ _ _ 0 root  _ SrlSense=gehen.01
2-3 zum  _     _ _ _ _ _     _ _
2   zu   _     _ _ _ 4 case  _ _
3   dem  _     _ _ _ 4 det   _ _
4   Arzt _     _ _ _ 1 obl   _ SpaceAfter=No
5   !    _     _ _ _ 1 punct _ _
""")


def test_a_records_keys_become_comments_that_stay_on_their_line(written):
    record = {"id": 7, "text": "Hi!", "words": ["Hi", "!"], "note": "a\n1\tb", "tags": ["x"]}
    [tokens] = conllu.parse(written([record]))
    assert tokens.metadata == {"sent_id": "7", "text": "Hi!", "note": "a 1 b", "tags": '["x"]'}
    assert [token["misc"] for token in tokens] == [{"SpaceAfter": "No"}, None]


def test_json_lines_keep_every_key_unchanged(read, written):
    decomposed = unicodedata.normalize("NFD", "Jörg")
    argument = {"role": "A0", "head": 0, "checked": True}
    record = {
        "id": [1, {"half": "\ud800"}],
        "text": decomposed,
        "words": [decomposed, "geht"],
        "heads": [1, 0],
        "lemmas": None,
        "conllu": "mine",
        "frame": "a string is no misspelt list",
        "frames": [{"predicate": 1, "sense": "gehen.01", "arguments": [argument], "by": "A"}],
    }
    line = json.dumps(record)
    assert json.loads(written(read(line), "jsonl")) == record
    assert read(line)[0].words == ["Jörg", "geht"]
    del record["id"]
    assert json.loads(written(read(json.dumps(record, ensure_ascii=False)), "jsonl")) == record


@pytest.mark.parametrize("name", OUTPUT_FORMATS)
def test_a_blank_line_keeps_its_place(read, written, name):
    words = [[], ["a"], [], ["_"], []]
    output = written([{"words": own, "frames": []} for own in words], name)
    assert [sentence.words for sentence in read(output)] == words
    assert written(read(output), name).count("BlankLine") == output.count("BlankLine")
    if name.startswith("conllu"):
        assert len(conllu.parse(output)) == len(words)


@pytest.mark.parametrize("text", [MISC + LABELLED + UP1, OWN_COLUMNS], ids=len)
def test_parallel_text_that_is_read_in_passages_keeps_its_lines(tmp_path, written, text):
    (tmp_path / "in").write_text(text, encoding="utf-8")
    whole = list(read_corpus(tmp_path / "in"))
    parts = [s for part in read_passages(tmp_path / "in", 1, "de", "words", "utf-8") for s in part]
    assert [(s.line, s.frames) for s in parts] == [(s.line, s.frames) for s in whole]
    assert written(s for s in parts if s.frames) == written(s for s in whole if s.frames)
