import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clar_allennlp.corpus import Argument, Frame
from clar_allennlp.scoring import Scorer, Tally


def frame(predicate, sense, *arguments):
    return Frame(predicate, sense, [Argument(role, head) for role, head in arguments])


def score(gold, system, merge=None):
    scorer = Scorer(merge)
    scorer.add(gold, system)
    return scorer


def test_a_sentence_counted_by_hand():
    scorer = score(
        [frame(1, "want.01", ("A0", 0), ("A1", 3)), frame(3, "go.01", ("A0", 0))],
        [frame(1, "want.02", ("A0", 0), ("A2", 3), ("AM", 4)), frame(2, "to.01", ("A0", 0))],
    )
    assert scorer.arguments == Tally(correct=1, predicted=4, gold=3)
    assert scorer.senses == Tally(0, 2, 2)
    assert scorer.predicates == Tally(1, 2, 2)
    assert scorer.as_dict()["semantic"] == pytest.approx(
        {"precision": 1 / 6, "recall": 1 / 5, "f1": 2 / 11, "correct": 1, "predicted": 6, "gold": 5}
    )
    assert scorer.labels["A0"] == Tally(1, 2, 2)
    assert scorer.confusions == {
        ("A0", "A0"): 1,
        ("A1", "A2"): 1,
        (None, "AM"): 1,
        ("A0", None): 1,
        (None, "A0"): 1,
    }


@pytest.mark.parametrize(
    ("gold", "system", "official", "whole"),
    [
        ("go.01", "go.01", 1, 1),
        ("go.01", "go.1", 1, 0),
        ("go.01", "01", 1, 0),
        ("go.01", "run.01", 1, 0),
        ("go.01", "go.10", 0, 0),
        ("ir.b1", "dar.b1", 1, 0),
        ("a.m.01", "p.m.01", 0, 0),
        ("frame-1", "frame-2", 0, 0),
    ],
)
def test_how_senses_are_compared(gold, system, official, whole):
    scorer = score([frame(0, gold)], [frame(0, system)])
    assert (scorer.senses.correct, scorer.rolesets.correct) == (official, whole)


def test_a_marked_predicate_has_a_position_and_no_sense():
    scorer = score([frame(0, "go.01")], [frame(0, None)])
    assert (scorer.predicates, scorer.senses) == (Tally(1, 1, 1), Tally(0, 0, 1))


def test_roles_on_one_word_are_a_set():
    gold = frame(0, "x", ("ACT", 1), ("PAT", 1))
    assert score([gold], [frame(0, "x", ("PAT", 1), ("PAT", 1))]).arguments == Tally(1, 1, 2)


def test_merging_renames_both_sides():
    gold, system = frame(0, "x", ("THL", 1)), frame(0, "x", ("THO", 1))
    scorer = score([gold], [system], merge={"THL": "TWHEN", "THO": "TWHEN"})
    assert scorer.labels == {"TWHEN": Tally(1, 1, 1)}


def test_rates_are_zero_without_items():
    assert set(Scorer().semantic.as_dict().values()) == {0}


arguments = st.lists(st.builds(Argument, st.sampled_from("ABC"), st.integers(0, 2)), max_size=4)
frames = st.lists(
    st.builds(Frame, st.integers(0, 2), st.sampled_from(["a.1", "a.2", "b.1"]), arguments),
    unique_by=lambda frame: frame.predicate,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.tuples(frames, frames), max_size=3))
def test_summed_scorers_agree_with_counting_triples(pairs):
    whole, summed = Scorer(), Scorer()
    for gold, system in pairs:
        whole.add(gold, system)
        summed.update(pickle.loads(pickle.dumps(score(gold, system))))
    wanted, found = (
        {
            (number, frame.predicate, argument.head, argument.role)
            for number, pair in enumerate(pairs)
            for frame in pair[side]
            for argument in frame.arguments
        }
        for side in (0, 1)
    )
    assert summed.arguments == Tally(len(wanted & found), len(found), len(wanted))
    assert summed.as_dict() == whole.as_dict()
