"""Puts projected roles into the target language's own labels."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import tee
from typing import Any

from clar_allennlp.clar.record import Record
from clar_allennlp.corpus import Sentence
from clar_allennlp.files import UserError
from clar_allennlp.files.unpacking import unpacked_archive
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.loading import local_archive
from clar_allennlp.text.requests import Request


def in_target_labels(
    sentences: Iterable[Sentence], names: Mapping[str, str], labeller: Labeller, target: str
) -> Iterator[Sentence]:
    """
    Renames projected roles by CLAR's pairs, and lets the model name each sense.

    # Parameters

    sentences : Sentences of the target language, with frames in the source's labels.
    names : The target's label for each of the source's, from `closest_labels`.
    labeller : The model that names the senses.
    target : The language of the sentences.

    # Returns

    The sentences that still have a frame once the roles without a pair are dropped.
    """
    renamed = (_rename(sentence, names) for sentence in sentences)
    own, asked = tee(sentence for sentence in renamed if sentence.frames)
    answers = labeller.stream(Request(target, s, predicates_given=True) for s in asked)
    for sentence, answer in zip(own, answers, strict=True):
        both = zip(sentence.frames, answer.sentence.frames, strict=True)
        yield replace(sentence, frames=[replace(f, sense=other.sense) for f, other in both])


def closest_labels(labeller: Labeller, *languages: str) -> dict[str, str]:
    """
    Maps each source label that CLAR paired to its closest target label, or raises a `UserError`.

    `languages` are those of the source and of the target. Each stands for the label set that the
    model gives it, which is English PropBank's for a source that the ready model never saw.
    """
    if (archive := labeller.archive) is None:
        raise UserError("the labeller has no archive to take label pairs from; use `Labeller.load`")
    source, target = (labeller.label_set(language).name for language in languages)
    with unpacked_archive(local_archive(archive)) as folder:
        record = Record.read(folder)
    for link in record.links if record else []:
        if (link["source"], link["target"]) == (source, target) and (
            # A pair that lost to one with another source still says what this source's label means.
            pairs := link["pairs"] + link["outdone"]
        ):
            pairs.sort(key=partial(_doubt, evidence=link["evidence"]))
            return {pair["source"]: pair["target"] for pair in reversed(pairs)}
    raise UserError(
        f"{archive}: CLAR paired no labels from {languages[0]} to {languages[1]} in this model; "
        "leave out --target-labels, or teach it the target's roles with `clar adapt`"
    )


def _doubt(pair: dict[str, Any], evidence: dict[str, Any]) -> tuple[bool, int, float]:
    """
    Ranks the pairs of one source label: the user's own, then by how many of the target's examples
    the source head gave that label, and then by cost. Cost alone would favour a label seen once.
    """
    seen = evidence.get(pair["target"], {})
    return not seen.get("given"), -seen.get("answers", {}).get(pair["source"], 0), pair["cost"]


def _rename(sentence: Sentence, names: Mapping[str, str]) -> Sentence:
    """Drops the roles without a pair, and the frames that lose all of theirs."""
    frames = []
    for frame in sentence.frames:
        if kept := [replace(a, role=names[a.role]) for a in frame.arguments if a.role in names]:
            frames.append(replace(frame, arguments=kept))
    return replace(sentence, frames=frames)
