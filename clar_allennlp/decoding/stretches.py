"""Lays one frame over its sentence, as stretches of words that have one label or none."""

from collections.abc import Iterator
from typing import NamedTuple

from more_itertools import map_reduce

from clar_allennlp.corpus import Frame
from clar_allennlp.corpus.sentence import ROLE_JOINER


class Stretch(NamedTuple):
    """
    Neighbouring words that are one argument, the predicate, or neither.

    # Parameters

    text : The words, joined by spaces.
    size : How many they are.
    label : The roles, with the sense before them if this is the predicate.
    score : The model's confidence in the predicate, or in the first role.
    is_predicate : Whether this is the predicate's word.
    """

    text: str
    size: int
    label: str = ""
    score: float | None = None
    is_predicate: bool = False


def stretches(words: list[str], frame: Frame) -> Iterator[Stretch]:
    """Cut the sentence at the edges of the predicate and of the spans, which don't overlap."""
    own = (frame.predicate, frame.predicate)
    spans = map_reduce(frame.arguments, lambda argument: argument.span or (argument.head,) * 2)
    done = 0
    for first, last in sorted({own, *spans}):
        if done < first:
            yield Stretch(" ".join(words[done:first]), first - done)
        arguments = spans.get((first, last), [])
        is_predicate = (first, last) == own
        labels = [frame.sense or "?"] * is_predicate + [argument.role for argument in arguments]
        score = frame.score if is_predicate else arguments[0].score
        done = last + 1
        text = " ".join(words[first:done])
        yield Stretch(text, done - first, ROLE_JOINER.join(labels), score, is_predicate)
    if done < len(words):
        yield Stretch(" ".join(words[done:]), len(words) - done)
