"""The argument search and the assignment."""

import random
import re
from itertools import permutations, product
from statistics import harmonic_mean

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from more_itertools import powerset

from clar_allennlp.alignment import overlaps, search
from clar_allennlp.alignment.frame_pairs import assign
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.settings import Settings
from clar_allennlp.corpus import Argument, Frame, Sentence
from clar_allennlp.files import UserError
from tests.alignment.pairs import DECIDE, GIVE, UNLINKED, aligned, links, predicate_pairs, sentence

quick = settings(derandomize=True, database=None, deadline=None, max_examples=60)
AS_PRINTED = {"threshold": 0, "predicate_share": 0, "unlinked_factor": 1}


def frame_of(sizes):
    """A sentence that is a predicate and then spans of those sizes, and all its word sets."""
    ends = numpy.cumsum([1, *sizes]).tolist()
    spans = [(end - size, end - 1) for size, end in zip(sizes, ends[1:], strict=True)]
    frame = Frame(0, "go.01", [Argument(f"A{n}", span[0], span) for n, span in enumerate(spans)])
    sets = [{0}, *(set(range(first, last + 1)) for first, last in spans)]
    return Sentence(["w"] * ends[-1], [frame]), sets


def printed_score(sources, targets, all_sources, all_targets, word_links):
    """The slides' F for two sets of arguments, or 0 if one of those has no partner."""
    scores = []
    backward = [(j, i) for i, j in word_links]
    for own, other, whole, pairs in [
        (sources, targets, all_sources, word_links),
        (targets, sources, all_targets, backward),
    ]:
        images = [{j for i, j in pairs if i in words} for words in own]
        hits = [len(image & set().union(*other)) for image in images]
        if not hits or 0 in hits:
            return 0
        precision = sum(hits) / sum(map(len, images))
        scores.append(harmonic_mean([precision, sum(map(len, own)) / sum(map(len, whole))]))
    return harmonic_mean(scores)


def found_and_best(source_sizes, target_sizes, generator):
    (source, sources), (target, targets) = frame_of(source_sizes), frame_of(target_sizes)
    cells = list(product(range(len(source.words)), range(len(target.words))))
    word_links = generator.sample(
        cells, generator.randint(1, min(len(cells), len(source.words) + 2))
    )
    [[pair]] = (
        r["pairs"] for r in aligned([SentencePair(source, target, word_links)], **AS_PRINTED)
    )
    chosen = [
        [words for words in sets if min(words) in {a[side] for a in pair["arguments"]}]
        for side, sets in (("source", sources), ("target", targets))
    ]
    own = printed_score(*chosen, sources, targets, word_links)
    assert pair["score"] == pytest.approx(own, abs=1e-4)
    every = product(powerset(sources), powerset(targets))
    return own, max(printed_score(*sets, sources, targets, word_links) for sets in every)


@quick
@given(*[st.lists(st.integers(1, 3), max_size=4)] * 2, st.integers(0, 999))
def test_small_frames_get_the_best_of_all_argument_sets(source_sizes, target_sizes, seed):
    found, best = found_and_best(source_sizes, target_sizes, random.Random(seed))
    assert found == pytest.approx(best)


def test_the_stepwise_search_of_larger_frames_stays_near_the_best():
    results = [found_and_best([1, 2] * 4, [3, 4], random.Random(seed)) for seed in range(12)]
    results += [found_and_best([1] * 7, [1] * 7, random.Random(1))]
    assert min(found / best for found, best in results) > 0.97


def test_the_worked_example_of_the_docstrings():
    source = sentence("Ann read the book", {1: {0: "A0", 3: "A1"}}, heads=[1, -1, 3, 1])
    roles = {1: {0: "A0", 2: "TMP", 4: "A1"}}
    target = sentence("Ann las heute das Buch", roles, heads=[1, -1, 1, 4, 1])
    right = SentencePair(source, target, links("0-0 1-1 2-3 3-4"))
    wrong = right._replace(links=[*right.links, (3, 2)])

    measured = overlaps.measure_overlaps([wrong], Settings())
    names = ["read", "Ann", "the book"], ["las", "Ann", "heute", "das Buch"]
    table = [re.split(" {2,}", line.strip()) for line in overlaps.__doc__.splitlines()]
    for own, (side, weight) in enumerate(zip(measured.sides, [6, 8], strict=True)):
        for row, name in enumerate(names[own]):
            edges = measured.edges[own] == row
            both = zip(measured.hits[own, edges], measured.edges[1 - own, edges], strict=True)
            hits = ", ".join(f"{count:g} in {names[1 - own][other]}" for count, other in both)
            share = f"{side.shares[row] * weight:g}/{weight}"
            assert [name, share, f"{side.reaches[row]:g}", hits] in table

    [[with_link], [without_link]] = (record["pairs"] for record in aligned([wrong, right]))
    assert [a["roles"] for a in with_link["arguments"]][2:] == [["A1", "TMP"], ["A1", "A1"]]
    assert with_link["score"] == 1
    assert f"the score is {without_link['score']}." in search.__doc__
    assert f"{harmonic_mean([6 / 7, 6 / 6, 7 / 7, 7 / 8]):.4f}" in search.__doc__


def test_hundreds_of_arguments():
    source, _ = frame_of([2] * 300)
    word_links = [(word, word) for word in range(601)]
    [record] = aligned([SentencePair(source, source, word_links)])
    assert record["pairs"][0]["score"] == 1
    assert len(record["pairs"][0]["arguments"]) == 301


def test_a_head_stands_for_its_subtree_and_the_predicate_for_half():
    [[pair]] = (r["pairs"] for r in aligned([GIVE._replace(links=links("1-6 2-2"))]))
    # `the` and `dem` are under the indirect objects, which have 2 of the 5 other words.
    assert pair["score"] == pytest.approx(harmonic_mean([1, 0.5 + 0.5 * 2 / 5]), abs=1e-4)
    assert [a["roles"] for a in pair["arguments"]] == [["V", "V"], ["ARG2", "A2"]]


def test_an_argument_above_its_predicate_leaves_out_the_predicates_words():
    clause = sentence("the boy who often sings", {4: {1: "A0"}}, heads=[1, -1, 4, 4, 1])
    [record] = aligned([SentencePair(clause, clause, links("4-4 3-3"))])
    assert [a["roles"] for a in record["pairs"][0]["arguments"]] == [["V", "V"]]


def test_one_argument_aligns_to_two():
    source = sentence("sell red cars", {0: {2: "ARG1"}}, heads=[-1, 2, 0])
    target = sentence("verkauf rot Autos", {0: {1: "AM", 2: "A1"}})
    [record] = aligned([SentencePair(source, target, links("0-0 1-1 2-2"))])
    roles = [a["roles"] for a in record["pairs"][0]["arguments"]]
    assert (roles, record["pairs"][0]["score"]) == ([["V", "V"], ["ARG1", "AM"], ["ARG1", "A1"]], 1)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ([[0.49, 0.25], [0.23, 0.77]], [(0, 0), (1, 1)]),
        ([[0.50, 0.60], [0.22, 0.50]], [(0, 0), (1, 1)]),  # not the best cell, but the best sum
        ([[0.65, 0.40], [0.10, 0.85]], [(0, 0), (1, 1)]),
    ],
)
def test_the_slides_tables(table, expected):
    assert assign(numpy.array(table), 0.4) == expected
    assert assign(numpy.array(table), 0.7) == [(1, 1)] * (table[1][1] > 0.7)


@quick
@given(st.integers(1, 4), st.integers(1, 4), st.integers(0, 999))
def test_the_assignment_has_the_highest_sum(rows, extra, seed):
    table = numpy.random.default_rng(seed).random((rows, rows + extra - 1))
    best = max(table[range(rows), own].sum() for own in permutations(range(table.shape[1]), rows))
    for scores in table, table.T:
        assert sum(scores[pair] for pair in assign(scores, 0)) == pytest.approx(best)


def test_no_pair_is_forced():
    only_subject = GIVE._replace(links=links("0-0"))
    assert [predicate_pairs(r) for r in aligned([UNLINKED, only_subject])] == [[], []]
    assert [predicate_pairs(r) for r in aligned([UNLINKED, only_subject], threshold=0)] == [
        [],
        [(1, 6)],
    ]


def test_arguments_alone_pair_two_predicates_as_in_the_slides():
    pair = GIVE._replace(links=[link for link in GIVE.links if link != (1, 6)])
    assert aligned([pair], unlinked_factor=1)[0]["pairs"][0]["score"] == 0.6667
    assert aligned([pair]) == [{"pairs": []}]


def test_nominal_predicates_take_part_unless_told_otherwise():
    assert predicate_pairs(aligned([DECIDE])[0]) == [(1, 2), (2, 3)]
    assert predicate_pairs(aligned([DECIDE], verbs_only=True)[0]) == [(2, 3)]


@pytest.mark.parametrize("link", [(6, 0), (0, -1)])
def test_a_link_stays_within_its_sentences(link):
    with pytest.raises(UserError, match="out of its sentences' range"):
        aligned([GIVE._replace(links=[link]), DECIDE])


def test_a_pair_aligns_alone_as_among_others():
    pairs = [GIVE, UNLINKED, DECIDE, GIVE._replace(links=links("1-6 2-2 0-3"))]
    assert aligned(pairs) == [aligned([pair])[0] for pair in pairs]
