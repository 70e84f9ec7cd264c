"""Lists the senses that a predicate may have, and chooses among them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy

from clar_allennlp.decoding.example import Example
from clar_allennlp.decoding.lexicon import Lexicon
from clar_allennlp.decoding.scores import FrameQuery


class Predicate(NamedTuple):
    """A predicate in a batch, with what the lexicon knows of it."""

    row: int  # of its sentence in the batch
    position: int
    lemmas: list[str]  # the given lemma, or else those that its form may have
    senses: list[str]  # those that the lemmas had in training
    is_foreign: bool  # its language is not the lexicon's

    @classmethod
    def look_up(cls, lexicon: Lexicon, example: Example, row: int, position: int) -> "Predicate":
        """Describes the word at `position` of `example`, which is in the batch's row `row`."""
        form, lemma = example.sentence.words[position], example.lemma(position)
        if example.is_foreign:  # German `war` must not get the senses of English `war`
            return cls(row, position, [lemma or form.lower()], [], True)
        lemmas = [lemma] if lemma else lexicon.lemmas_of(form)
        return cls(row, position, lemmas, lexicon.senses_of(lemmas), False)


def frame_query(lexicon: Lexicon, predicates: Sequence[Predicate]) -> FrameQuery:
    """Returns the arrays that ask a network about one or more predicates."""
    places = [
        (p.row, p.position, lexicon.lemma_id(None if p.is_foreign else p.lemmas[0]))
        for p in predicates
    ]
    most = max(1, *(len(predicate.senses) for predicate in predicates))
    options = [
        [lexicon.sense_ids[sense] for sense in p.senses] + [(-1, 0)] * (most - len(p.senses))
        for p in predicates
    ]
    senses, endings = numpy.array(options, numpy.int64).transpose(2, 0, 1).copy()
    rows, positions, lemmas = numpy.array(places, numpy.int64).T.copy()
    return FrameQuery(rows, positions, lemmas, senses, endings)


def choose_sense(
    lexicon: Lexicon, predicate: Predicate, senses: numpy.ndarray, endings: numpy.ndarray
) -> tuple[str, float | None]:
    """
    Chooses among the senses that the predicate's lemma had in training. An unseen lemma is joined
    to the likeliest ending, as in `blick.01`. A foreign lemma stands alone, since the lexicon's
    numbers mean nothing in its language.

    # Parameters

    senses : The probability of each of `predicate.senses`, and then any padding.
    endings : The probability of each of the lexicon's endings.

    # Returns

    The sense, and its probability if the network chose it.
    """
    if predicate.senses:
        return predicate.senses[senses.argmax()], float(senses.max())
    ending = "" if predicate.is_foreign else lexicon.endings[endings.argmax()]
    sense = "_".join(predicate.lemmas[0].split()) + ending
    if sense in ("", "_", "-"):  # in a CoNLL file, these would mean that the word is no predicate
        sense += ".01"
    return sense, None if predicate.is_foreign else float(endings.max())


def lemma_of_sense(lexicon: Lexicon, predicate: Predicate, sense: str) -> str:
    """Returns the one of the predicate's possible lemmas that has the sense."""
    having = (lemma for lemma in predicate.lemmas if sense in lexicon.senses_of([lemma]))
    return next(having, predicate.lemmas[0])
