"""A sentence as the model receives it, and the vocabulary entries that it contributes."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

from allennlp.data.fields import MetadataField

from clar_allennlp.corpus import Frame, Sentence, sentence_to_json
from clar_allennlp.corpus.sentence import ROLE_JOINER

Predicates = Literal["given", "all", "verbs"]  # the last two are found by the model

NULL_ROLE = "_"
RELATION_NAMESPACE = "relation_labels"  # shared, as Universal Dependencies shares them
ROLE_NAMESPACE_SUFFIX = "_role_labels"


def role_namespace(language: str) -> str:
    return language + ROLE_NAMESPACE_SUFFIX


def lexicon_namespace(language: str) -> str:
    """Its entries are a predicate's lower-case form, lemma and sense, joined by tabs."""
    return f"{language}_lexicon_labels"


def main_relations(sentence: Sentence) -> list[str]:
    """Dependency relations without their subtypes, which belong to one language."""
    return [relation.partition(":")[0] or "_" for relation in sentence.relations or []]


def role_cells(frame: Frame) -> dict[int, str]:
    """The label of each word that has a role."""
    roles = defaultdict(set)
    for argument in frame.arguments:
        roles[argument.head].add(argument.role)
    return {head: ROLE_JOINER.join(sorted(names)) for head, names in roles.items()}


@dataclass
class Example:
    language: str
    sentence: Sentence
    lemmas: list[str] | None  # the column that the model may see
    labelled: bool  # the frames are gold: learn from them, or score against them
    predicates: Predicates = "given"
    corpus_size: int = 0  # the labelled sentences that were read in its language

    def lemma(self, position: int) -> str | None:
        lemma = self.lemmas[position] if self.lemmas else None
        return None if lemma in ("", "_") else lemma

    def lexicon_entry(self, frame: Frame) -> tuple[str, str, str]:
        form, sense = self.sentence.words[frame.predicate].lower(), frame.sense or ""
        stem = sense.rpartition(".")[0]
        # A stem in another language (German `ist` as `be.01`) is no lemma.
        lemma = self.lemma(frame.predicate) or (stem if stem[:2].lower() == form[:2] else form)
        return form, lemma, sense

    def to_json(self) -> dict[str, Any]:
        return {"language": self.language, **sentence_to_json(self.sentence)}


class ExampleField(MetadataField):
    """Hands the model its `Example`, and builds the language's labels and lexicon."""

    __slots__ = ()

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        example: Example = self.metadata
        if not example.labelled:
            return
        for relation in main_relations(example.sentence):
            counter[RELATION_NAMESPACE][relation] += 1
        for frame in example.sentence.frames:
            roles, cells = counter[role_namespace(example.language)], role_cells(frame)
            roles[NULL_ROLE] += len(example.sentence.words) - len(cells)
            for label in cells.values():
                roles[label] += 1
            if frame.sense is not None:
                entry = "\t".join(part.replace("\t", " ") for part in example.lexicon_entry(frame))
                counter[lexicon_namespace(example.language)][entry] += 1

    def __len__(self) -> int:
        return len(self.metadata.sentence.words)

    def human_readable_repr(self) -> dict[str, Any]:
        return self.metadata.to_json()
