"""The field that hands a model its `Example`, and counts the example's labels."""

from typing import Any

from allennlp.data.fields import MetadataField

from clar_allennlp.corpus import Frame, sentence_to_json
from clar_allennlp.data import namespaces
from clar_allennlp.decoding.example import Example
from clar_allennlp.decoding.given_syntax import shared_relation, word_tags
from clar_allennlp.decoding.label_set import NULL_ROLE, role_cells


class ExampleField(MetadataField):
    """Holds an `Example`. What that teaches goes into the vocabulary: roles, senses and syntax."""

    __slots__ = ()

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        example: Example = self.metadata
        if "tree" in example.teaches:
            for relation in example.sentence.relations or []:
                counter[namespaces.RELATIONS][namespaces.main_relation(relation)] += 1
                counter[namespaces.TREE_RELATIONS][shared_relation(relation)] += 1
        for tags in word_tags(example.columns, len(self)) if example.teaches else []:
            for tag in tags:
                counter[namespaces.TREE_TAGS][tag] += 1
        for frame in example.sentence.frames:
            if "roles" in example.teaches:
                roles, cells = (
                    counter[namespaces.role_namespace(example.label_set)],
                    role_cells(frame),
                )
                roles[NULL_ROLE] += len(example.sentence.words) - len(cells)
                for label in cells.values():
                    roles[label] += 1
            if "senses" in example.teaches and frame.sense is not None:
                lexicon = counter[namespaces.lexicon_namespace(example.label_set)]
                lexicon[_lexicon_entry(example, frame)] += 1

    def __len__(self) -> int:
        return len(self.metadata.sentence.words)

    def human_readable_repr(self) -> dict[str, Any]:
        return {"language": self.metadata.language, **sentence_to_json(self.metadata.sentence)}


def _lexicon_entry(example: Example, frame: Frame) -> str:
    form, sense = example.sentence.words[frame.predicate].lower(), frame.sense or ""
    stem = sense.rpartition(".")[0]
    # A stem in another language (German `ist` as `be.01`) is no lemma.
    lemma = example.lemma(frame.predicate) or (stem if stem[:2].lower() == form[:2] else form)
    return "\t".join(part.replace("\t", " ") for part in (form, lemma, sense))
