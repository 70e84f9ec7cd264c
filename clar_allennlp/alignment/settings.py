"""The options of an alignment. This module is light enough for the command line's help."""

from dataclasses import dataclass
from typing import Literal

from clar_allennlp.corpus import Frame, Sentence
from clar_allennlp.corpus.tags import VERBAL, predicate_kind
from clar_allennlp.files import UserError

DEFAULT_ALPHA, DEFAULT_BETA = 0.15, 0.1
DEFAULT_CONFIDENCE = 0.5  # of a projected role

# What becomes of sentence pairs that are no translations; see `bitext.inputs.InputOptions`.
Mismatches = Literal["refuse", "skip", "keep"]


@dataclass(frozen=True)
class Settings:
    """
    The options of the method that hold for every pass over a corpus.

    # Parameters

    threshold : `float`, optional (default = `0.4`)
        Predicate pairs that score less are dropped.
    predicate_share : `float`, optional (default = `0.5`)
        How much of a frame's weight its predicate word has. With 0, it counts as one word.
    unlinked_factor : `float`, optional (default = `0.5`)
        The factor on the score of two predicates whose own words have no link.
    verbs_only : `bool`, optional (default = `False`)
        Whether to leave out nominal, adjectival and other predicates.
    """

    threshold: float = 0.4
    predicate_share: float = 0.5
    unlinked_factor: float = 0.5
    verbs_only: bool = False

    def __post_init__(self) -> None:
        check_fractions(threshold=self.threshold, unlinked_factor=self.unlinked_factor)
        if not 0 <= self.predicate_share < 1:
            raise UserError("the predicate's share must be at least 0, and less than 1")

    def frames(self, sentence: Sentence) -> list[Frame]:
        """Gives the sentence's frames that take part in the alignment."""
        if not self.verbs_only:
            return sentence.frames
        return [f for f in sentence.frames if predicate_kind(sentence, f.predicate) == VERBAL]


def check_fractions(**options: float | None) -> None:
    """Raises a `UserError` that names the first option given that is not from 0 to 1."""
    for name, value in options.items():
        if value is not None and not 0 <= value <= 1:
            raise UserError(f"--{name.replace('_', '-')}: {value} is not from 0 to 1")
