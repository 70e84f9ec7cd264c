"""A sentence that nobody looked at must not count as one that has no predicates."""

import pytest

from clar_allennlp.corpus import OUTPUT_FORMATS, read_corpus, write_corpus
from tests.corpus.samples import BLIND, CONLL2009, CONLLU, FINNISH, MISC, UP1, UP_ENGLISH, tabbed

PLAIN = tabbed("1 Geh gehen VERB VV _ 0 root _ _")
NO_MARK_2009 = tabbed("1 Geh gehen gehen VERB VERB _ _ 0 0 root root _ _")


def annotated(sentences):
    return [sentence.annotated for sentence in sentences]


@pytest.mark.parametrize("start", [FINNISH, MISC, UP_ENGLISH, CONLL2009], ids=len)
def test_plain_conllu_after_annotated_sentences(read, start):
    assert annotated(read(start + CONLLU)) == [True, True, False, False]


@pytest.mark.parametrize("name", OUTPUT_FORMATS)
def test_every_output_format_keeps_the_difference(read, tmp_path, name):
    write_corpus(read(CONLLU + MISC + CONLLU), tmp_path / "out", format=name)
    again = list(read_corpus(tmp_path / "out"))
    assert annotated(again) == [False, False, True, True, False, False]
    assert [sentence.predicates_given for sentence in again] == annotated(again)


def test_finnish_sentences_annotated_here_and_there(read):
    assert annotated(read(PLAIN + FINNISH + PLAIN + FINNISH)).count(True) == 2
    assert all(annotated(read(FINNISH * 20 + PLAIN + FINNISH)))


def test_deps_or_misc_show_where_up1_ends(read):
    plain = CONLLU.replace("xcomp\t_\t_", "xcomp\t_\tSpaceAfter=No")
    assert annotated(read(UP1 + plain)) == [True, True, False, False]


@pytest.mark.parametrize(("marked", "unmarked"), [(CONLL2009, NO_MARK_2009), (UP1, PLAIN)], ids=len)
def test_a_run_without_marks_is_weighed_against_the_rest(read, marked, unmarked):
    assert annotated(read(marked * 20 + unmarked * 10)) == [True] * 40 + [False] * 10
    assert annotated(read(unmarked * 50 + marked))[:50] == [False] * 50
    # In a corpus that marks few predicates, the same run is nothing special.
    assert all(annotated(read((marked + unmarked * 2) * 20 + unmarked * 10)))


def test_the_user_hears_of_a_run_that_claimed_to_be_annotated(read, caplog):
    read(CONLL2009 * 20 + NO_MARK_2009 * 10)
    assert "corpus:121: a long run of sentences without predicates" in caplog.text


@pytest.mark.parametrize("text", [NO_MARK_2009, BLIND.replace("\tY", "\t_")], ids=len)
def test_a_file_with_no_mark_anywhere_has_unmarked_predicates(read, text):
    assert not any(sentence.predicates_given for sentence in read(text * 3))


@pytest.mark.parametrize("ending", ["\n", "\t_\n"])
def test_in_a_blind_file_no_mark_means_no_predicate(read, ending):
    sentences = read(BLIND.replace("_\n", "_" + ending).replace("Y\n", "Y" + ending))
    assert [(s.predicates_given, s.annotated) for s in sentences] == [(True, False)] * 2


def test_json_frames_with_only_a_position_are_marks(read):
    assert annotated(read('{"words": ["a"], "frames": [{"predicate": 0}]}')) == [False]
