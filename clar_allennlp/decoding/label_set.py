"""The roles and senses of one corpus, and the rules for choosing among them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from clar_allennlp.corpus import Frame
from clar_allennlp.corpus.sentence import ROLE_JOINER
from clar_allennlp.decoding.given_syntax import SyntaxVocabulary
from clar_allennlp.decoding.lexicon import Lexicon
from clar_allennlp.files import UserError
from clar_allennlp.text.languages import is_same_language

NULL_ROLE = "_"  # the label of a word that is no argument


@dataclass
class LabelSet:
    """
    All that turns a network's scores into one language's labels.

    # Parameters

    name : The language of the corpus that the labels come from.
    roles : The label of each row of the role head. One of them is `NULL_ROLE`.
    lexicon : The senses that each lemma had in training.
    finds_predicates : Whether the network can find predicates that the input does not mark.
    predicts_trees : Whether it has learnt to give a word its parent.
    relations : The label of each row of the relation head.
    single_roles : The rows of the roles that a frame gets at most once.
    recall_bias : A role is taken if its logit, plus this, is above the null role's.
    tags : The tags that the network knows, or None if it reads neither tags nor trees.
    """

    name: str
    roles: list[str]
    lexicon: Lexicon
    finds_predicates: bool = False
    predicts_trees: bool = False
    relations: list[str] = field(default_factory=list)
    single_roles: tuple[int, ...] = ()
    recall_bias: float = 0.0
    tags: list[str] | None = None

    @cached_property
    def syntax(self) -> SyntaxVocabulary | None:
        """Numbers the input's trees and tags, for a network that reads them."""
        return None if self.tags is None else SyntaxVocabulary(self.relations, self.tags)

    def require_finder(self) -> None:
        """Raises UserError unless the network can find predicates."""
        if not self.finds_predicates:
            raise UserError(
                'this model finds no predicates itself: mark them (FILLPRED, or "predicates" '
                "in JSON), or train with architecture='fast'"
            )


def choose_label_set(
    known: Mapping[str, LabelSet],
    language: str,
    labels: str | None,
    default: str | None,
    exactly: bool = False,
) -> LabelSet:
    """
    Returns the label set for a text.

    # Parameters

    known : The model's label sets, by name.
    language : The language of the text. Its own label set is taken if the model has one.
    labels : The label set that the user asked for, which comes first.
    default : The model's label set for all other languages, if it has one.
    exactly : Whether the language must have the label set's very name. Otherwise `deu` and
        `de_gsd` find the label set `de`.
    """
    names = ", ".join(sorted(known))
    if labels is not None and labels not in known:
        raise UserError(f"this model has no label set {labels!r}; it has {names}")
    name = labels or (language if language in known else None)
    if name is None and not exactly:
        alike = [own for own in known if is_same_language(own, language)]
        name = min(alike, key=len, default=default)
    if name is None:
        raise UserError(
            f"this model doesn't know the language {language!r}; it knows {names}. To use the "
            f"roles of one of those, pass --labels {min(known)} (`labels` in Python)"
        )
    return known[name]


def role_cells(frame: Frame) -> dict[int, str]:
    """Returns the label of each word that has a role. Several roles on a word make one label."""
    roles = defaultdict(set)
    for argument in frame.arguments:
        roles[argument.head].add(argument.role)
    return {word: ROLE_JOINER.join(sorted(names)) for word, names in roles.items()}
