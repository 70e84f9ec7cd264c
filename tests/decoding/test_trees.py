import numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from clar_allennlp.corpus.trees import find_cycle
from clar_allennlp.decoding.trees import likeliest_relations, well_formed_parents


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 12), st.integers(0, 1000))
def test_any_scores_give_a_tree(size, seed):
    parents = well_formed_parents(numpy.random.default_rng(seed).normal(size=(size, size)))
    assert parents.count(-1) == 1
    assert find_cycle(parents) is None


def test_a_cycle_is_broken_where_that_costs_least():
    # Words 1 and 2 prefer each other, and word 2 would mind the root less.
    logits = numpy.array([[9.0, 0, 0], [1, 0, 5], [4, 5, 0]])
    assert well_formed_parents(logits) == [-1, 2, 0]


def test_only_the_root_is_called_root():
    logits = numpy.array([[2.0, 1], [0, 1]])
    assert likeliest_relations(logits, ["root", "obj"], [1, -1]) == ["obj", "root"]
