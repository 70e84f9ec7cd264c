"""Acts on the evidence of `alignment.mismatches`: refuses a text, or flags pairs to leave out."""

from collections.abc import Sequence

import numpy

from clar_allennlp.alignment.mismatches import PairRange, unlike_pairs
from clar_allennlp.alignment.settings import Mismatches
from clar_allennlp.bitext.sides import ParallelText
from clar_allennlp.files import UserError
from clar_allennlp.inference.word_linker import WordLinker

_PAIRS_AROUND = 25  # on either side of where the lengths say that a shift starts


class StepCheck:
    """
    Checks that a text's sentences translate each other, by whatever evidence the run has.

    # Parameters

    text : `ParallelText`
        The text to check.
    mismatches : `str`
        With "refuse", a stretch that is out of step raises a `UserError`. With "skip", its pairs
        are flagged in `untranslated`, as single pairs are with both. With "keep", nothing happens.
    """

    def __init__(self, text: ParallelText, mismatches: Mismatches) -> None:
        self._text, self._mismatches = text, mismatches
        self.untranslated = numpy.zeros(text.size, dtype=bool)

    def by_lengths(self) -> None:
        """Goes by the sentences' lengths, which are all there is when no encoder runs."""
        if self._mismatches != "keep":
            self._settle(self._text.shifted_stretches())

    def before_linking(self, linker: WordLinker) -> None:
        """
        Refuses a shifted text before the hours that it might take to encode all of it.

        The lengths say where to look, and the encoder confirms the shift and finds its start.
        """
        if self._mismatches != "refuse" or not (shifts := self._text.shifted_stretches()):
            return
        start, end = shifts[0]
        first = max(start - _PAIRS_AROUND, 0)
        likenesses = numpy.array(linker.rate(self._text.pairs(first, start + _PAIRS_AROUND)))
        if numpy.isnan(likenesses).all():  # this encoder can't tell
            self._settle(shifts)
        _, found = unlike_pairs(likenesses)
        self._settle([PairRange(first + own.start, max(first + own.end, end)) for own in found])

    def by_likenesses(self, likenesses: Sequence[float]) -> None:
        """Goes by the `PairLikeness` of every pair, laid end to end, if the encoder rated them."""
        if likenesses:
            unlike, stretches = unlike_pairs(numpy.reshape(likenesses, (-1, 2)))
            self._settle(stretches)
            self.untranslated |= unlike

    def _settle(self, stretches: list[PairRange]) -> None:
        for start, end in stretches:
            if self._mismatches == "refuse":
                raise UserError(
                    f"the files are out of step {self._text.near(start)}: from there to about "
                    f"sentence {end:,} they don't translate each other. Mend them, or pass "
                    "`--mismatches skip` to leave such pairs out, or `--mismatches keep` if they "
                    "are right"
                )
            self.untranslated[start:end] = True
