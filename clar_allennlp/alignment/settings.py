"""The options of an alignment. This module is light enough for the command line's help."""

from dataclasses import dataclass

from clar_allennlp.corpus import Frame, Sentence
from clar_allennlp.corpus.tags import VERBAL, predicate_kind
from clar_allennlp.files import UserError

DEFAULT_ALPHA, DEFAULT_BETA = 0.15, 0.1
DEFAULT_CONFIDENCE = 0.5  # of a projected role


@dataclass(frozen=True)
class Settings:
    threshold: float = 0.4  # predicate pairs that score less are dropped
    predicate_share: float = 0.5  # of a frame's weight; with 0, the predicate counts as one word
    unlinked_factor: float = 0.5  # on the score of two predicates whose own words have no link
    verbs_only: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.predicate_share < 1:
            raise UserError("the predicate's share must be at least 0, and less than 1")

    def frames(self, sentence: Sentence) -> list[Frame]:
        """Those that take part."""
        if not self.verbs_only:
            return sentence.frames
        return [f for f in sentence.frames if predicate_kind(sentence, f.predicate) == VERBAL]
