"""Where the vocabulary keeps each language's labels, from which a model learns what to build."""

from allennlp.data import Vocabulary

from clar_allennlp.corpus import Sentence
from clar_allennlp.decoding.label_set import LabelSet
from clar_allennlp.decoding.lexicon import Lexicon

RELATION_NAMESPACE = "relation_labels"  # shared, as Universal Dependencies shares them
_ROLE_SUFFIX = "_role_labels"


def role_namespace(language: str) -> str:
    """Returns the namespace of a language's roles."""
    return language + _ROLE_SUFFIX


def lexicon_namespace(language: str) -> str:
    """Returns the namespace whose entries are a predicate's form, lemma and sense, with tabs."""
    return f"{language}_lexicon_labels"


def main_relations(sentence: Sentence) -> list[str]:
    """Returns the gold relations without their subtypes, which belong to one language."""
    return [relation.partition(":")[0] or "_" for relation in sentence.relations or []]


def labels_in(vocab: Vocabulary, namespace: str) -> list[str]:
    """Returns a namespace's labels in the order of their ids, and none if it is absent."""
    if namespace not in vocab.get_namespaces():
        return []
    labels = vocab.get_index_to_token_vocabulary(namespace)
    return [labels[index] for index in range(len(labels))]


def label_sets_in(vocab: Vocabulary) -> list[LabelSet]:
    """Returns the roles and the lexicon of each language that has roles, sorted by name."""
    spaces = [name for name in vocab.get_namespaces() if name.endswith(_ROLE_SUFFIX)]
    return [
        LabelSet(
            language,
            labels_in(vocab, role_namespace(language)),
            Lexicon(tuple(e.split("\t")) for e in labels_in(vocab, lexicon_namespace(language))),
        )
        for language in sorted(name.removesuffix(_ROLE_SUFFIX) for name in spaces)
    ]
