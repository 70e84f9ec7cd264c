from collections import Counter
from itertools import combinations, product

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from more_itertools import powerset
from scipy.optimize import linear_sum_assignment

from clar_allennlp.clar.assignment import solve_assignment


def tables(longest):
    shapes = array_shapes(min_dims=2, max_dims=2, max_side=longest)
    return arrays(float, shapes, elements=st.integers(0, 50).map(float))


def within_caps(pairs, targets_per_source, sources_per_target):
    sources, targets = zip(*pairs, strict=True)
    return (
        max(map(sources.count, sources)) <= targets_per_source
        and max(map(targets.count, targets)) <= sources_per_target
    )


@settings(derandomize=True, deadline=None, max_examples=150)
@given(tables(3), st.integers(1, 4), st.integers(1, 4))
def test_equals_brute_force(costs, targets_per_source, sources_per_target):
    caps = targets_per_source, sources_per_target
    cells = list(product(*map(range, costs.shape)))
    sets = (c for size in range(1, len(cells) + 1) for c in combinations(cells, size))
    best = min((-len(c), sum(costs[cell] for cell in c)) for c in sets if within_caps(c, *caps))
    pairs = solve_assignment(costs, *caps)
    assert within_caps(pairs, *caps)
    assert (-len(pairs), sum(costs[pair] for pair in pairs)) == best


@settings(derandomize=True, deadline=None, max_examples=60)
@given(tables(20), st.sampled_from([1e-12, 1.0, 1e9]))
def test_equals_scipy_at_any_scale(costs, scale):
    found = [costs[pair] for pair in solve_assignment(costs * scale)]
    assert len(found) == min(costs.shape)
    assert found == sorted(found)
    assert sum(found) == pytest.approx(costs[linear_sum_assignment(costs)].sum())


@settings(derandomize=True, deadline=None, max_examples=80)
@given(tables(3), st.lists(st.integers(0, 3), min_size=3, max_size=3), st.integers(1, 3))
def test_equals_brute_force_with_a_cap_for_each_source(costs, caps, sources_per_target):
    def allowed(pairs):
        uses = Counter(source for source, _ in pairs)
        within = all(count <= caps[source] for source, count in uses.items())
        return not pairs or (within and within_caps(pairs, 3, sources_per_target))

    def rank(pairs):
        return -len(pairs), sum(costs[pair] for pair in pairs)

    pairs = solve_assignment(costs, caps[: len(costs)], sources_per_target)
    assert allowed(pairs)
    assert rank(pairs) == min(map(rank, filter(allowed, powerset(numpy.ndindex(costs.shape)))))


def test_many_to_one_pairs_every_target_that_the_cap_allows():
    costs = numpy.array([[0.0, 1, 2, 9, 9], [9, 9, 9, 3, 4]])
    assert solve_assignment(costs, targets_per_source=3) == [(0, 0), (0, 1), (0, 2), (1, 3), (1, 4)]
    assert solve_assignment(costs, targets_per_source=2) == [(0, 0), (0, 1), (1, 3), (1, 4)]
