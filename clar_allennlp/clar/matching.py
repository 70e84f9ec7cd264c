"""Pairs one target's labels with those of all its sources, and notes the evidence."""

from typing import Any

from allennlp.training import GradientDescentTrainer

from clar_allennlp.clar.matchers import Matcher, Pair
from clar_allennlp.clar.observation import observe, was_observed
from clar_allennlp.clar.pairing import HeadPairing
from clar_allennlp.compat.distributed import from_every_process


def needs_matcher(pairings: list[HeadPairing]) -> bool:
    """Says whether the matcher has work: not if the user's pairs cover every label in use."""
    given = {pair.target for pairing in pairings for pair in pairing.given}
    return not given or not given.issuperset(pairings[0].target.in_use())


def match_target(
    pairings: list[HeadPairing], matcher: Matcher, trainer: GradientDescentTrainer
) -> None:
    """
    Sets the `pairs`, `outdone` and `evidence` of one target's pairings, alike in every process.

    The user's pairs stand. The matcher pairs the other labels with each source, and each of them
    stays with the source in which it found its closest label.
    """
    found: list[list[Pair]] = [[] for _ in pairings]
    if needs_matcher(pairings):
        for pairing, pairs in zip(pairings, found, strict=True):
            taken = [
                (pair.source if other is pairing else None, pair.target)
                for other in pairings
                for pair in other.given
            ]
            pairs += matcher.match(pairing.source, pairing.target, trainer, taken)
    found = from_every_process(found)[0]
    ranked = sorted((p.cost, index, p.target) for index, pairs in enumerate(found) for p in pairs)
    best_source = {target: index for _, index, target in reversed(ranked)}
    for index, (pairing, pairs) in enumerate(zip(pairings, found, strict=True)):
        pairing.pairs = pairing.given + [p for p in pairs if best_source[p.target] == index]
        pairing.outdone = [p for p in pairs if best_source[p.target] != index]
    _note_evidence(pairings, matcher, trainer)


def _note_evidence(
    pairings: list[HeadPairing], matcher: Matcher, trainer: GradientDescentTrainer
) -> None:
    """Each pairing notes its own paired labels, and those that found a pair in no source."""
    target = pairings[0].target
    paired = {pair.target for pairing in pairings for pair in pairing.pairs}
    unpaired = [row for row in target.in_use() if row not in paired]
    runners_up = _runners_up(pairings, matcher, trainer) if needs_matcher(pairings) else {}
    for pairing in pairings:
        source = pairing.source
        answers = observe(target, trainer).answers_of(source) if was_observed(target) else None
        given = {pair.target for pair in pairing.given}
        pairing.evidence = {}
        for row in [*(pair.target for pair in pairing.pairs), *unpaired]:
            votes = [] if answers is None else zip(source.labels, answers[:, row], strict=True)
            pairing.evidence[target.labels[row]] = {
                "given": row in given,
                "count": target.count(row),
                "source_counts": {
                    source.labels[pair.source]: source.count(pair.source)
                    for pair in pairing.pairs
                    if pair.target == row and source.has_data
                },
                "answers": {label: int(count) for label, count in votes if count},
                "runner_up": None if row in given else runners_up.get(row),
            }


def _runners_up(
    pairings: list[HeadPairing], matcher: Matcher, trainer: GradientDescentTrainer
) -> dict[int, dict[str, Any]]:
    """Finds, for each target label in use, the closest source label that it is not paired with."""
    best: dict[int, dict[str, Any]] = {}
    for pairing in pairings:
        source, target = pairing.source, pairing.target
        costs = matcher.costs(source, target, trainer).tolist()
        paired = {(pair.source, pair.target) for pair in pairing.pairs}
        rows = source.frequent(matcher.min_frequency)
        for column in target.in_use():
            for row in (row for row in rows if (row, column) not in paired):
                cost = costs[row][column]
                if column not in best or cost < best[column]["cost"]:
                    best[column] = {"head": source.name, "label": source.labels[row], "cost": cost}
    return best
