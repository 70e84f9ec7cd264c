"""Builds a vocabulary that may go on from an archive's, and may hold labels with no example."""

from collections.abc import Iterable
from typing import Any, Optional

from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Vocabulary
from more_itertools import map_reduce

from clar_allennlp.corpus.label_pairs import read_label_pairs
from clar_allennlp.data import namespaces
from clar_allennlp.data.archive_guards import archive_files
from clar_allennlp.files import UserError

_OF_A_LABEL_SET = (
    namespaces.role_namespace,
    namespaces.lexicon_namespace,
    namespaces.untaught_namespace,
)


@Vocabulary.register("polyglot", constructor="for_training")
class PolyglotVocabulary(Vocabulary):
    """A vocabulary like AllenNLP's own, with more ways to be built; see `for_training`."""

    @classmethod
    def for_training(
        cls,
        instances: Iterable[Instance],
        start_from: Optional[str] = None,
        adapted: Optional[list[str]] = None,
        pairs: Optional[dict[str, Any]] = None,
        encoding: str = "utf-8",
    ) -> Vocabulary:
        """
        Builds the vocabulary of a run.

        # Parameters

        instances : The training data, which AllenNLP gives.
        start_from : An archive whose labels keep their ids, so that its weights can be loaded.
            Its languages can gain no roles or senses, unless they are `adapted`.
        adapted : The languages that get a trunk of their own, with its own relations and tags.
            Any labels that the archive has for them are replaced.
        pairs : For each target language, the label pairs that the user gave, or their file.
            Each of those target labels gets a row, even if no sentence has it.
        encoding : The encoding of those files.
        """
        own_instances = map_reduce(instances, lambda i: _owner(i, adapted or []))
        vocab = Vocabulary.from_instances(own_instances.get(None, []))
        if start_from is not None:
            stored = _stored_vocabulary(start_from)
            _refuse_what_would_not_be_learnt(stored, vocab, start_from)
            vocab = _joined(stored, vocab, None)
        for language in adapted or []:
            vocab = _joined(vocab, Vocabulary.from_instances(own_instances[language]), language)
        for language, given in (pairs or {}).items():
            taught = namespaces.labels_in(vocab, namespaces.role_namespace(language))
            roles = [r for r in read_label_pairs(given, encoding=encoding) if r not in taught]
            for namespace in namespaces.role_namespace, namespaces.untaught_namespace:
                vocab.add_tokens_to_namespace(roles, namespace(language))
        return vocab


def _owner(instance: Instance, adapted: list[str]) -> str | None:
    language = instance["examples"].metadata.label_set
    return language if language in adapted else None


def _stored_vocabulary(archive: str) -> Vocabulary:
    with archive_files(archive) as folder:
        vocab = Vocabulary.from_files(folder / "vocabulary")
    refuse_word_tables(vocab, archive)
    return vocab


def refuse_word_tables(vocab: Vocabulary, archive: str) -> None:
    """Raises `UserError` if this vocabulary, of the named archive, can take no new language."""
    if not all(name.endswith("labels") for name in vocab.get_namespaces()):
        raise UserError(
            f"{archive} has tables of its own languages' words, so no language can be added to "
            "it. That needs architecture='fast' with a multilingual transformer."
        )


def _refuse_what_would_not_be_learnt(stored: Vocabulary, new: Vocabulary, archive: str) -> None:
    """Checks the languages whose stored heads are to go on training, on the shared trunk."""
    way_out = "Give it another name, or make it a target and give no data for the sources."
    known = {labels.name: labels.roles for labels in namespaces.label_sets_in(stored)}
    for labels in namespaces.label_sets_in(new):
        name = labels.name
        if name in namespaces.labels_in(stored, namespaces.ADAPTED):
            raise ConfigurationError(
                f"In {archive}, {name} has layers of its own, and can't share others. {way_out}"
            )
        if lacking := sorted(set(labels.roles) - set(known.get(name, labels.roles))):
            raise ConfigurationError(
                f"In {archive}, {name} lacks your data's roles {' '.join(lacking)}. {way_out}"
            )


def _joined(old: Vocabulary, new: Vocabulary, adapted: str | None) -> Vocabulary:
    """Appends `new`, which is the vocabulary of one `adapted` language or of the shared trunk."""
    labels = {name: namespaces.labels_in(old, name) for name in sorted(old.get_namespaces())}
    if adapted is not None:
        labels.setdefault(namespaces.ADAPTED, []).append(adapted)
        for namespace in _OF_A_LABEL_SET:
            labels.pop(namespace(adapted), None)
        for name in namespaces.SYNTAX:
            labels[namespaces.own_namespace(adapted, name)] = labels.get(name, [])
    for name in sorted(new.get_namespaces()):
        found = namespaces.labels_in(new, name)
        if name in namespaces.SYNTAX and adapted is not None:
            own = namespaces.own_namespace(adapted, name)
            labels[own] = labels[own] + found
        elif name in namespaces.SYNTAX or not name.endswith("labels"):
            labels[name] = labels.get(name, []) + found
        else:  # the stored heads have no rows for further senses
            labels.setdefault(name, found)
    vocab = Vocabulary()
    for name, own_labels in labels.items():
        vocab.add_tokens_to_namespace(own_labels, name)  # which skips those that it has
    return vocab
