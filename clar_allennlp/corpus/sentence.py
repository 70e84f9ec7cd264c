"""What every file format is read into. Word positions are 0-based."""

from dataclasses import dataclass, field

# Each names two fields of a Sentence: NAME and predicted_NAME. The order is CoNLL-2009's.
COLUMNS = ("lemmas", "pos", "features", "heads", "relations")
ROLE_JOINER = "|"  # several roles on one word are one label, as in the files


@dataclass(slots=True)
class Argument:
    """A role on a head word. A cell such as `ACT|PAT` is two arguments with one head."""

    role: str
    head: int
    span: tuple[int, int] | None = None  # the end is inclusive
    score: float | None = None


@dataclass(slots=True)
class Frame:
    """A predicate and its arguments. `sense` is None where the predicate is only marked."""

    predicate: int
    sense: str | None = None
    arguments: list[Argument] = field(default_factory=list)
    # False where a file gave PRED without FILLPRED, so that it is written back as it was.
    marked: bool = field(default=True, compare=False)


@dataclass(slots=True)
class Sentence:
    """
    Words, their frames in the order of the predicates, and the columns that the file had.

    A column is None where the file gives it no value in this sentence. The root's head is -1.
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
    # False where nobody looked for roles (plain CoNLL-U, blind test files, UP's `no-up`).
    annotated: bool = True
    line: int = field(default=0, compare=False)  # where it starts in its file, for errors
    blind: bool = field(default=False, compare=False)  # its CoNLL-2009 rows ended at FILLPRED
