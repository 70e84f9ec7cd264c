"""Carries a source sentence's roles onto its translation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import itemgetter
from statistics import fmean

from more_itertools import map_reduce

from clar_allennlp.alignment.pair import Link, SentencePair, WordSet, tree_of, word_sets
from clar_allennlp.alignment.settings import DEFAULT_CONFIDENCE, Settings
from clar_allennlp.corpus import Argument, Frame, Sentence
from clar_allennlp.corpus.spans import subtree
from clar_allennlp.corpus.tags import predicate_kind, tagged_verbs


def project_frames(
    pair: SentencePair, min_confidence: float = DEFAULT_CONFIDENCE, settings: Settings | None = None
) -> Sentence:
    """
    Gives the pair's target sentence with the source's senses and roles in place of its own frames.

    An argument's confidence is its `score` in the source, times how well the links support its new
    head. A frame's is the mean over the source's arguments, with 0 for one that found no head: a
    frame with gaps would teach a model to leave roles out. Both must reach `min_confidence`.
    """
    projector = _Projector(pair)
    best: dict[int, tuple[float, Frame]] = {}
    for frame in (settings or Settings()).frames(pair.source):
        confidence, own = max(projector.candidates(frame), key=itemgetter(0), default=(0, frame))
        rival, _ = best.get(own.predicate, (0, None))
        if confidence >= min_confidence and confidence > rival:
            kept = [a for a in own.arguments if (a.score or 0) >= min_confidence]
            best[own.predicate] = confidence, replace(own, arguments=kept)
    frames = [best[predicate][1] for predicate in sorted(best)]
    return replace(pair.target, frames=frames, annotated=True, blind=False)


class _Projector:
    """Finds where the frames of one pair's source might go in its target."""

    def __init__(self, pair: SentencePair) -> None:
        self._source, self._target, links = pair
        self._forward = _partners(links or ())
        self._backward = _partners((j, i) for i, j in links or ())
        self._source_tree, self._tree = tree_of(self._source), tree_of(self._target)
        self._has_tree = any(self._tree)
        self._verbs = tagged_verbs(self._target)

    def candidates(self, frame: Frame) -> Iterator[tuple[float, Frame]]:
        """Yields a confidence and a frame for each linked word of the predicate's own kind."""
        words = sorted(self._forward.get(frame.predicate, ()) if frame.arguments else ())
        if self._verbs is not None:
            kind = predicate_kind(self._source, frame.predicate)
            words = [word for word in words if predicate_kind(self._target, word) == kind]
            words = [word for word in words if word in self._verbs] or words  # not an auxiliary
        if self._has_tree or len(words) == 1:  # else nothing tells which word is meant
            words.sort(key=lambda word: -len(self._tree[word]))  # a tie goes to the first
            yield from (self._frame(frame, word) for word in words)

    def _frame(self, frame: Frame, predicate: int) -> tuple[float, Frame]:
        """Puts `frame` on the target's word `predicate`, and gives its confidence first."""
        sets = {own.head: own for own in word_sets(frame, self._source_tree)[1:]}
        arguments = []
        for argument in frame.arguments:
            support, head = 1.0, predicate
            if argument.head != frame.predicate:
                heads = self._heads(sets[argument.head], predicate)
                support, head = max(heads, key=itemgetter(0), default=(0, 0))
            score = support * (1 if argument.score is None else argument.score)
            arguments.append((score, head, argument))
        # A word takes the roles of one source word only: the surest.
        origins = {head: own.head for _, head, own in sorted(arguments, key=itemgetter(0))}
        kept = [
            Argument(own.role, head, score=round(score, 4))
            for score, head, own in sorted(arguments, key=itemgetter(1))
            if score > 0 and origins[head] == own.head
        ]
        confidence = fmean([a.score or 0 for a in kept] + [0] * (len(arguments) - len(kept)))
        return confidence, Frame(predicate, frame.sense, kept)

    def _heads(self, argument: WordSet, predicate: int) -> Iterator[tuple[float, int]]:
        """
        Yields the target's words that might head the argument, each after its support.

        The support is the harmonic mean of both directions' overlaps with the word's subtree.
        Without a tree, a word has full support if it alone is linked to the argument's head.
        """
        direct = self._forward.get(argument.head, set()) - {predicate}
        if not self._has_tree:
            own = [word for word in direct if len(self._backward[word]) == 1] or [*direct]
            if len(own) == 1:
                yield 1.0, own[0]
            return
        reach = _linked(self._forward, argument.words)
        for head in [*self._tree[predicate], *sorted(direct)]:  # a tie goes to the first
            words = subtree(self._tree, head, {predicate})
            if shared := len(reach.intersection(words)):
                back = _linked(self._backward, words)
                yield 2 / (len(reach) / shared + len(back) / len(back & {*argument.words})), head


def _partners(links: Iterable[Link]) -> dict[int, set[int]]:
    """Maps the first word of each link to all the words that it is linked to."""
    return map_reduce(links, lambda link: link[0], lambda link: link[1], set)


def _linked(partners: dict[int, set[int]], words: Iterable[int]) -> set[int]:
    return {other for word in words for other in partners.get(word, ())}
