"""Finds the rows of the labels in the pairs that a user gave."""

from clar_allennlp.clar.heads import Head
from clar_allennlp.clar.matchers import Pair
from clar_allennlp.clar.pairing import HeadPairing
from clar_allennlp.corpus.label_pairs import HEADER_HINT, GivenPair, GivenPairs, list_label_pairs
from clar_allennlp.files import CorpusError, UserError


def add_given_pairs(pairings: list[HeadPairing], given: GivenPairs, encoding: str) -> None:
    """
    Fills the `given` of one target's pairings. A label that a head lacks is a `UserError`.

    # Parameters

    pairings : One target with each of its sources.
    given : What `read_label_pairs` takes. A source label is looked for in each source in turn,
        and `NAME:LABEL` asks for that of the source with this name.
    encoding : The encoding of `given`, if it is a file.
    """
    for index, pair in enumerate(list_label_pairs(given, encoding)):
        try:
            _add(pairings, pair)
        except UserError as error:
            if isinstance(given, dict):
                raise UserError(f"CLAR's `pairs` for {pairings[0].target.name}: {error}") from None
            hint = f" (the target's labels go first, and {HEADER_HINT})" if index == 0 else ""
            raise CorpusError(str(given), pair.line, f"{error}{hint}") from None


def _add(pairings: list[HeadPairing], pair: GivenPair) -> None:
    pairing, source_row = _find_source_label(pairings, pair.source)
    target = pairing.target
    if pair.target not in target.labels:
        raise UserError(
            f"{target.name} has no label {pair.target!r}; its labels are {_listed(target)}. "
            "A label with no example must be added to the vocabulary, to get a row in the head"
        )
    target_row = target.labels.index(pair.target)
    nulls = source_row == pairing.source.null, target_row == target.null
    if not any(nulls):
        pairing.given.append(Pair(source_row, target_row, 0.0))
    elif not all(nulls):
        raise UserError(f"{pair.target!r} with {pair.source!r}: a null label is never paired")


def _find_source_label(pairings: list[HeadPairing], label: str) -> tuple[HeadPairing, int]:
    for pairing in pairings:
        source = pairing.source
        null = None if source.null is None else source.labels[source.null]
        for name in label, label.removeprefix(f"{source.name}:"):
            # A head that shares its namespace also has rows, never trained, for others' labels.
            if source.counts[name] or name == null:
                return pairing, source.labels.index(name)
    known = "; ".join(f"{each.source.name} has {_listed(each.source)}" for each in pairings)
    raise UserError(f"no source has an example of the label {label!r}; {known}")


def _listed(head: Head) -> str:
    return " ".join(sorted(head.labels[row] for row in head.in_use())) or "none"
