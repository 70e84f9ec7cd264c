"""Where the vocabulary keeps each language's labels, from which a model learns what to build."""

from allennlp.data import Vocabulary

from clar_allennlp.decoding.label_set import LabelSet
from clar_allennlp.decoding.lexicon import Lexicon

# The languages share these, as Universal Dependencies shares relations and tags.
RELATIONS = "relation_labels"  # as the corpora name them, for a model that reads no trees
TREE_RELATIONS, TREE_TAGS = "tree_relation_labels", "tree_tag_labels"  # see `given_syntax`
SYNTAX = RELATIONS, TREE_RELATIONS, TREE_TAGS
ADAPTED = "adapted_language_labels"  # the languages with a trunk of their own
_ROLE_SUFFIX = "_role_labels"


def role_namespace(language: str) -> str:
    """Returns the namespace of a language's roles."""
    return language + _ROLE_SUFFIX


def lexicon_namespace(language: str) -> str:
    """Returns the namespace whose entries are a predicate's form, lemma and sense, with tabs."""
    return f"{language}_lexicon_labels"


def untaught_namespace(language: str) -> str:
    """Returns the namespace of the roles that a language has by a given pair, with no example."""
    return f"{language}_untaught_labels"


def own_namespace(language: str, shared: str) -> str:
    """Returns the namespace that stands for one of `SYNTAX` in an adapted language's trunk."""
    return f"{language}_own_{shared}"


def main_relation(relation: str) -> str:
    """Returns a relation without its subtype, which belongs to one language."""
    return relation.partition(":")[0] or "_"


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
