"""Builds a vocabulary that may go on from an archive's, and may hold labels with no example."""

from collections.abc import Iterable
from typing import Any, Optional

from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Vocabulary

from clar_allennlp.corpus.label_pairs import read_label_pairs
from clar_allennlp.data import namespaces
from clar_allennlp.data.archive_guards import archive_files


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
    ) -> Vocabulary:
        """
        # Parameters

        instances : The training data, which AllenNLP gives.
        start_from : An archive whose labels keep their ids, so that its weights can be loaded.
            Its languages gain no roles or senses.
        adapted : The languages that get a trunk of their own, with its own relations and tags.
            Any labels that the archive has for them are replaced.
        pairs : For each target language, the label pairs that the user gave, or their file.
            Each of those target labels gets a row, even if no sentence has it.
        """
        new = Vocabulary.from_instances(instances)
        for language, given in (pairs or {}).items():
            roles = list(read_label_pairs(given))
            new.add_tokens_to_namespace(roles, namespaces.role_namespace(language))
        if start_from is None:
            return new
        with archive_files(start_from) as folder:
            old = Vocabulary.from_files(folder / "vocabulary")
        if not all(name.endswith("labels") for name in old.get_namespaces()):
            raise ConfigurationError(
                f"{start_from} has tables of its own languages' words, so no language can be added "
                "to it. That needs architecture='fast' with a multilingual transformer."
            )
        return _joined(old, new, adapted or [])


def _joined(old: Vocabulary, new: Vocabulary, adapted: list[str]) -> Vocabulary:
    labels = {name: namespaces.labels_in(old, name) for name in sorted(old.get_namespaces())}
    for language in adapted:
        for name in namespaces.role_namespace(language), namespaces.lexicon_namespace(language):
            labels.pop(name, None)
    for name in sorted(new.get_namespaces()):
        found = namespaces.labels_in(new, name)
        if name not in namespaces.SYNTAX:
            labels.setdefault(name, found)
        elif not adapted:
            labels[name] = labels.get(name, []) + found
    for language in adapted:
        labels.setdefault(namespaces.ADAPTED, []).append(language)
        for name in namespaces.SYNTAX:
            own = namespaces.labels_in(old, name) + namespaces.labels_in(new, name)
            labels[namespaces.own_namespace(language, name)] = own
    vocab = Vocabulary()
    for name, own in labels.items():
        vocab.add_tokens_to_namespace(own, name)  # which skips those that it has
    return vocab
