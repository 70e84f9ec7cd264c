"""What every file format is read into. Word positions count from 0."""

from dataclasses import dataclass, field
from typing import Any

# Each names two fields of a Sentence: NAME and predicted_NAME. The order is CoNLL-2009's.
COLUMNS = ("lemmas", "pos", "features", "heads", "relations")
ROLE_JOINER = "|"  # several roles on one word are one label, as in the files


@dataclass(slots=True)
class Argument:
    """
    A role that a word has for a predicate. A cell such as `ACT|PAT` is two arguments on one word.

    # Parameters

    role : The label, such as `A0`.
    head : The position of the word that carries the role.
    span : The first and the last position of the phrase that the word stands for.
    score : The probability that a model gave the role.
    extra : The other keys of the JSON object that the argument was read from.
    """

    role: str
    head: int
    span: tuple[int, int] | None = None
    score: float | None = None
    extra: dict[str, Any] | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True)
class Frame:
    """
    A predicate with its sense and its arguments.

    # Parameters

    predicate : The predicate's position.
    sense : Such as `give.01`, or None where the predicate is only marked.
    arguments : The roles that words have for this predicate.
    marked : False where a file gave PRED without FILLPRED, so that it is written back as it was.
    score : The probability that a model gave to the word's being a predicate.
    sense_score : The probability that a model gave the sense.
    extra : The other keys of the JSON object that the frame was read from.
    """

    predicate: int
    sense: str | None = None
    arguments: list[Argument] = field(default_factory=list)
    marked: bool = field(default=True, compare=False)
    score: float | None = None
    sense_score: float | None = None
    extra: dict[str, Any] | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True)
class SourceLines:
    """
    A sentence as it stood in a tabular file. The writers take from it all that a `Sentence` has
    no field for: comments, multiword tokens, empty nodes, XPOS, DEPS, MISC and unknown columns.

    # Parameters

    columns : The names of the file's columns, up to the first APRED column.
    text : The comments and the rows, joined by line breaks. One string takes the least memory.
    finnish : Whether the file keeps its roles in Finnish PropBank's places.
    implied : Whether the sentence has no sign of annotation, and counts as annotated only
        because of the sentences around it.
    cyclic : Whether HEAD or PHEAD has a cycle, so that the `Sentence` does without that tree.
    """

    columns: tuple[str, ...]
    text: str
    finnish: bool = False
    implied: bool = False
    cyclic: bool = False


@dataclass(slots=True)
class Sentence:
    """
    A sentence's words, its frames, and whatever else its file said about it.

    # Parameters

    words : The word forms, in Unicode NFC. A blank line of text is a sentence without words.
    frames : One for each predicate, in the order of the words.
    lemmas, pos, features, relations : A string for each word, or None where the file has none.
    heads : The position of each word's parent, and -1 for the root; or None without a tree.
    predicted_lemmas, predicted_pos, ... : CoNLL-2009's predicted columns. In a format that has
        no such columns, they are copies of the gold ones.
    annotated : False where nobody looked for roles, as in plain CoNLL-U or a blind test file.
    line : The line of its file on which the sentence starts, for error messages.
    blind : Whether it comes from a file that marks predicates and gives no senses or roles.
    source : Its lines in a tabular file, which let it be written back whole.
    extra : The other keys of its JSON record, such as `id`, `text` and `offsets`.
    """

    words: list[str]
    frames: list[Frame] = field(default_factory=list)
    lemmas: list[str] | None = None
    predicted_lemmas: list[str] | None = None
    pos: list[str] | None = None
    predicted_pos: list[str] | None = None
    features: list[str] | None = None
    predicted_features: list[str] | None = None
    heads: list[int] | None = None
    predicted_heads: list[int] | None = None
    relations: list[str] | None = None
    predicted_relations: list[str] | None = None
    annotated: bool = True
    line: int = field(default=0, compare=False)
    blind: bool = field(default=False, compare=False)
    source: SourceLines | None = field(default=None, compare=False, repr=False)
    extra: dict[str, Any] = field(default_factory=dict, compare=False)

    @property
    def predicates_given(self) -> bool:
        """Whether the file says which words are predicates, even if it says that none is."""
        return self.annotated or self.blind or bool(self.frames)
