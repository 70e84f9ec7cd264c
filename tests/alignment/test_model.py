import json
import random
from collections import Counter

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.probability import FreqDist, SimpleGoodTuringProbDist

from clar_allennlp.alignment.aligner import Aligner
from clar_allennlp.alignment.counts import Counts
from clar_allennlp.alignment.model import AlignmentModel
from clar_allennlp.alignment.model_file import load_model, save_model
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.files import CorpusError
from tests.alignment.pairs import DECIDE, GIVE, UNLINKED, aligned, links, predicate_pairs, sentence

lemmas, roles = st.sampled_from("abcd"), st.sampled_from(["V", "A0", "A1"])


def clause(verb, other_verb, roles=("ARG0", "A0")):
    source = sentence(f"we {verb}", {1: {0: roles[0]}})
    return SentencePair(source, sentence(f"wir {other_verb}", {1: {0: roles[1]}}), links("0-0 1-1"))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.dictionaries(st.tuples(lemmas, lemmas, roles, roles), st.integers(1, 5), max_size=12))
def test_distributions_sum_to_one_however_few_the_counts(edges):
    pairs = Counter(key[:2] for key, count in edges.items() for _ in range(count))
    model = AlignmentModel(Counts(pairs, Counter(edges)))
    for direction in model.forward, model.backward:
        for lemma in "a", "unseen":
            for own in [
                direction.predicate_probabilities(lemma),
                direction.role_probabilities("A0", lemma, "b"),
                direction.role_probabilities("unseen", lemma, "unseen"),
            ]:
                assert sum(own.values()) == pytest.approx(1)
                assert min(own.values()) > 0


def test_predicates_follow_simple_good_turing():
    counts = numpy.random.default_rng(1).zipf(2.2, 3_000).tolist()
    seen = {f"w{index}": count for index, count in enumerate(counts)}
    model = AlignmentModel(Counts(Counter({("go", word): n for word, n in seen.items()})))
    own, theirs = (
        model.forward.predicate_probabilities("go"),
        SimpleGoodTuringProbDist(FreqDist(seen)),
    )
    assert own[None] * len(own) == pytest.approx(counts.count(1) / sum(counts))
    assert [own[word] - own[None] for word in seen] == pytest.approx([*map(theirs.prob, seen)])


def test_roles_back_off_to_one_predicate_and_then_to_none():
    edges = {("go", "x", "A0", "a"): 2, ("go", "y", "A0", "b"): 1, ("run", "y", "A0", "b"): 4}
    model = AlignmentModel(Counts(Counter(key[:2] for key in edges), Counter(edges)))
    general = (2 - 0.75) / 7 + 2 * 0.75 / 7 / 3  # a, b and the unseen role share the rest
    given_go = (2 - 0.75) / 3 + 2 * 0.75 / 3 * general
    given_y = 0.75 / 5 * general
    expected = {
        ("go", "x"): (2 - 0.75) / 2 + 0.75 / 2 * given_go,
        ("go", "y"): 0.75 * given_y,  # A0 was seen more often with y than with go
        ("go", "unseen"): given_go,
        ("unseen", "unseen"): general,
    }
    found = {pair: model.forward.role_probabilities("A0", *pair)["a"] for pair in expected}
    assert found == pytest.approx(expected)
    assert model.backward.role_probabilities("a", "x", "go")["A0"] > 0.9


def test_a_score_is_weighted_as_in_the_slides():
    model = Aligner.of([clause("go", "gehen")] * 3 + [clause("go", "laufen")] * 2).learn(0.4, 0.3)

    def factor(share, distribution, outcome):
        weight = distribution[outcome] / sum(p * p for p in distribution.values())
        return 1 - share + share * weight

    sides = []
    for direction, own, other, (role, other_role) in [
        (model.forward, "go", "laufen", ("ARG0", "A1")),
        (model.backward, "laufen", "go", ("A1", "ARG0")),
    ]:
        of_verb, of_subject = (direction.role_probabilities(r, own, other) for r in ("V", role))
        outcome = other_role if other_role in of_subject else None
        precision = (factor(0.3, of_verb, "V") + factor(0.3, of_subject, outcome)) / 2
        weight = factor(0.4, direction.predicate_probabilities(own), other)
        sides.append(weight * 2 * precision / (precision + 1))
    [record] = aligned([clause("go", "laufen", ("ARG0", "A1"))], model)
    assert record["pairs"][0]["score"] == pytest.approx(2 / sum(1 / f for f in sides), abs=1e-4)


# The word aligner linked each verb to both, and gave `build` the wrong object.
MISLINKED = SentencePair(
    sentence("use funds build roads we", {0: {1: "ARG1", 4: "ARG0"}, 2: {3: "ARG1", 4: "ARG0"}}),
    sentence("nutzen Mittel bauen Wege wir", {0: {1: "A1", 4: "A0"}, 2: {3: "A1", 4: "A0"}}),
    links("0-0 0-2 2-0 2-2 1-1 1-3 3-1 4-4"),
)


def test_probabilities_correct_a_pair_that_overlap_gets_wrong():
    corpus = [MISLINKED, *[clause("use", "nutzen"), clause("build", "bauen")] * 4]
    aligner = Aligner.of(corpus)
    assert predicate_pairs(next(aligner.align(None))) == [(0, 2), (2, 0)]
    assert predicate_pairs(next(aligner.align(aligner.learn()))) == [(0, 0), (2, 2)]
    assert 2 < len(aligner.scores) < 10
    assert aligner.scores[-1] == pytest.approx(aligner.scores[-2], rel=0.002)


def test_the_grid_search_trusts_probabilities_only_where_they_carry_over():
    def tuned(partner):
        generator = random.Random(1)
        verbs = [generator.randrange(20) for _ in range(400)]
        corpus = [clause(f"v{verb}", f"w{partner(verb, generator)}") for verb in verbs]
        return Aligner.of(corpus).learn(tune=True).alpha

    assert tuned(lambda verb, generator: verb) > 0.2
    assert tuned(lambda verb, generator: generator.randrange(60)) == 0


@pytest.mark.parametrize("tune", [False, True])
@pytest.mark.parametrize("corpus", [[], [UNLINKED], [GIVE]], ids=len)
def test_tiny_corpora(corpus, tune):
    aligner = Aligner.of(corpus)
    found = aligner.align(aligner.learn(tune=tune))
    assert [*map(predicate_pairs, found)] == [*map(predicate_pairs, aligned(corpus))]


def test_a_saved_model_applies_to_new_text(tmp_path):
    model = Aligner.of([clause("use", "nutzen"), clause("build", "bauen")] * 4).learn(0.2, 0.05)
    save_model(model, tmp_path / "model.jsonl.gz")
    new = aligned([MISLINKED, DECIDE], load_model(tmp_path / "model.jsonl.gz"))
    assert new == aligned([MISLINKED, DECIDE], model)
    assert predicate_pairs(new[0]) == [(0, 0), (2, 2)]


HEADER = {"format": "clar alignment model", "format_version": 1, "counts": 2}
VERSION_1 = [{**HEADER, "alpha": 0.3, "beta": 0}, ["go", "gehen", 2], ["go", "gehen", "V", "V", 2]]


def write_lines(path, values):
    path.write_text("".join(json.dumps(value) + "\n" for value in values))
    return path


def test_format_version_1(tmp_path):
    model = load_model(write_lines(tmp_path / "model", VERSION_1))
    assert (model.alpha, model.beta) == (0.3, 0)
    assert model.forward.predicate_probabilities("go") == {"gehen": 0.875, None: 0.125}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([], "no alignment model"),
        ([{"pairs": []}], "model: this is no alignment model"),
        ([{**VERSION_1[0], "format_version": 2}], "version 2.*; upgrade"),
        ([{**VERSION_1[0], "format_version": 0}], "version 0.*; make it again"),
        ([{**VERSION_1[0], "alpha": "high"}], '"alpha" must be a number'),
        (VERSION_1[:2], "cut short"),
        ([*VERSION_1[:2], ["go", "gehen", -1]], "model:3: expected two lemmas"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, values, message):
    with pytest.raises(CorpusError, match=message):
        load_model(write_lines(tmp_path / "model", values))
