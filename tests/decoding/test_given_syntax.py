from dataclasses import replace

import pytest

from clar_allennlp.corpus import Sentence
from clar_allennlp.decoding.example import Example, InputRules
from clar_allennlp.decoding.given_syntax import SyntaxVocabulary

VOCABULARY = SyntaxVocabulary(
    ["root", "nsubj:pass", "obj", "nmod"], ["pos=VERB", "pos=CCONJ", "Case=Gen", "sub=tmod"]
)
UD2 = Sentence(
    list("abcd"),
    predicted_heads=[1, -1, 1, 1],
    predicted_relations=["nsubj:pass", "root", "obj", "obl:tmod"],
    predicted_pos=["CCONJ", "VERB", "NOUN", "_"],
    predicted_features=["_", "_", "Case=Gen|Number=Sing", "_"],
)
NO_TREE = [[-1] * 5] * 2


def given(sentence, gold_columns=False, **options):
    example = Example("xx", "xx", sentence, InputRules(gold_columns).columns(sentence), **options)
    return [array[0].tolist() for array in VOCABULARY.given([example], 5)]


def test_known_values_get_ids_and_a_root_is_its_own_parent():
    assert given(UD2) == [[1, 1, 1, 1, -1], [1, 0, 2, 3, -1], [[2], [1], [3], [4], [0]]]


def test_ud_1_reads_as_ud_2():
    names = ["nsubjpass", "root", "dobj", "nmod:tmod"]
    tags = ["CONJ", "VERB", "NOUN", "_"]
    assert given(replace(UD2, predicted_relations=names, predicted_pos=tags)) == given(UD2)


def test_a_word_with_an_unknown_relation_loses_its_parent():
    sentence = replace(UD2, predicted_relations=["nsubj:pass", "root", "obj", "prep"])
    assert given(sentence)[:2] == [[1, 1, 1, -1, -1], [1, 0, 2, -1, -1]]


def test_a_tree_of_an_unknown_scheme_counts_as_none():
    assert given(replace(UD2, predicted_relations=["SBJ", "ROOT", "OBJ", "TMP"]))[:2] == NO_TREE


@pytest.mark.parametrize("options", [{"gold_columns": True}, {"uses_tree": False}])
def test_only_the_chosen_columns_are_read(options):
    assert given(UD2, **options) == [*NO_TREE, [[0]] * 5]
