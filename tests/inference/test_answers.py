"""What an answer holds beside the roles, and text in a language that the model never saw."""

import pytest

from clar_allennlp.corpus.trees import find_cycle
from clar_allennlp.files import UserError
from clar_allennlp.inference.labeller import Labeller

WRITE = ["She", "wrote", "the", "child", "a", "letter", "."]


@pytest.fixture(scope="module")
def labeller(tiny_run):
    return Labeller.load(tiny_run)


def test_bare_words_get_a_tree_lemmas_and_confidences(labeller):
    (answer,) = labeller.label([WRITE], "en")
    (frame,) = answer["frames"]
    assert 0.5 < frame["score"] <= 1
    assert 0 < frame["sense_score"] <= 1
    assert answer["predicted_lemmas"] == ["_", "write", *"_____"]
    assert answer["predicted_heads"][:2] == [1, -1]
    assert find_cycle(answer["predicted_heads"]) is None
    assert answer["predicted_relations"][1] == "root"


def test_a_given_tree_is_not_replaced(labeller):
    (answer,) = labeller.label([{"words": WRITE, "heads": [-1, 0, 0, 0, 0, 0, 0]}], "en")
    assert answer["heads"] == [-1, 0, 0, 0, 0, 0, 0]
    assert "predicted_heads" not in answer


def test_an_unknown_language_is_told_of_labels(labeller):
    with pytest.raises(UserError, match="doesn't know the language 'nl'.*--labels de"):
        labeller.label([WRITE], "nl")
    with pytest.raises(UserError, match="no label set 'nl'; it has de, en"):
        Labeller(labeller.engine, labels="nl")


def test_a_foreign_verb_gets_the_label_sets_roles_but_none_of_its_senses(labeller):
    english = Labeller(labeller.engine, labels="en")
    record = {"words": WRITE, "predicates": [1]}
    lemmas = {"lemmas": ["_", "wroeten", *"_____"]}
    bare, with_lemma = (a["frames"][0] for a in english.label([record, record | lemmas], "nl"))
    assert (bare["sense"], with_lemma["sense"]) == ("wrote", "wroeten")
    assert {argument["role"] for argument in bare["arguments"]} <= {"ARG0", "ARG1", "ARG2"}
    assert bare["arguments"]
    assert english.label([record], "en-GB")[0]["frames"][0]["sense"] == "write.01"
