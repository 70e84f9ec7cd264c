"""A sentence as a model receives it: what the model may see of it, and what it can teach."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from clar_allennlp.corpus import Sentence
from clar_allennlp.files import UserError
from clar_allennlp.text.languages import is_same_language

Lesson = Literal["roles", "senses", "predicates", "tree"]
LESSONS: tuple[Lesson, ...] = ("roles", "senses", "predicates", "tree")

Predicates = Literal["given", "all", "verbs"]  # the last two are found by the model


class Columns(NamedTuple):
    """The columns that the model may see, with a value for each word. An absent one is None."""

    lemmas: list[str] | None
    tags: list[str] | None
    features: list[str] | None
    parents: list[int] | None
    relations: list[str] | None


@dataclass
class Example:
    """
    One sentence to learn from or to label.

    # Parameters

    language : The language of the text.
    label_set : The language whose roles and senses it has, or is to get.
    sentence : The sentence as it was read, with any gold frames and tree.
    columns : What the model may see of it beside the words.
    teaches : The parts of `sentence` that are gold. Each has its loss.
    predicates : Whether the sentence's frames mark all its predicates, or the model finds more.
    uses_tree : If false, the model works as if there were no tree, tags or features.
    corpus_size : How many sentences with roles were read in its language.
    """

    language: str
    label_set: str
    sentence: Sentence
    columns: Columns
    teaches: frozenset[Lesson] = frozenset()
    predicates: Predicates = "given"
    uses_tree: bool = True
    corpus_size: int = 0

    @property
    def is_foreign(self) -> bool:
        """Whether the text is in another language than its label set. `pt_bosque` is `pt`."""
        return not is_same_language(self.language, self.label_set)

    def lemma(self, position: int) -> str | None:
        """Returns the lemma of a word, if the model may see one."""
        lemma = self.columns.lemmas[position] if self.columns.lemmas else None
        return None if lemma in ("", "_") else lemma


@dataclass(frozen=True)
class InputRules:
    """
    Says which of a sentence's columns a model reads, and which it can't do without.

    # Parameters

    gold_columns : Read LEMMA, POS, FEAT, HEAD and DEPREL. The shared task allows only their
        predicted twins, which are the default.
    needs_lemmas, needs_tags : Refuse a sentence that lacks them.
    """

    gold_columns: bool = False
    needs_lemmas: bool = False
    needs_tags: bool = False

    def columns(self, sentence: Sentence) -> Columns:
        """Returns the columns that the model sees, or raises UserError if it lacks one."""
        prefix, mark = ("", "") if self.gold_columns else ("predicted_", "P")
        names = "lemmas", "pos", "features", "heads", "relations"
        columns = Columns(*(getattr(sentence, prefix + name) for name in names))
        if self.needs_tags and columns.tags is None:
            raise UserError(_missing_column("tags", f"{mark}POS", "pos"))
        # An annotated sentence of punctuation alone can have `_` for every lemma.
        has_work = bool(sentence.frames) or not sentence.annotated
        if self.needs_lemmas and columns.lemmas is None and has_work:
            raise UserError(_missing_column("lemmas", f"{mark}LEMMA", "lemmas"))
        return columns


def _missing_column(what: str, column: str, key: str) -> str:
    return (
        f'this model needs {what} (the {column} column, or "{key}" in JSON) and the sentence has '
        "none; architecture='fast' needs only words"
    )
