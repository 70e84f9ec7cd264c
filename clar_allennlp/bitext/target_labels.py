"""Puts projected roles into the target language's own labels."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import tee

from clar_allennlp.clar.record import Record
from clar_allennlp.corpus import Sentence
from clar_allennlp.files import StrPath, UserError
from clar_allennlp.files.archives import unpacked_archive
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.loading import local_archive
from clar_allennlp.text.requests import Request


def in_target_labels(
    sentences: Iterable[Sentence], labeller: Labeller, source: str, target: str
) -> Iterator[Sentence]:
    """
    Renames projected roles by CLAR's pairs, and lets the model name each sense.

    # Parameters

    sentences : `Iterable[Sentence]`
        Sentences of the target language, with frames in the source's labels.
    labeller : `Labeller`
        A model that was trained with CLAR, and loaded from its archive.
    source, target : `str`
        The two languages, as that model names them.

    # Returns

    The sentences that still have a frame once the roles without a pair are dropped.
    """
    if labeller.archive is None:
        raise UserError("the labeller has no archive to take label pairs from; use `Labeller.load`")
    names = _closest_labels(labeller.archive, source, target)
    renamed = (_rename(sentence, names) for sentence in sentences)
    own, asked = tee(sentence for sentence in renamed if sentence.frames)
    answers = labeller.stream(Request(target, s, predicates_given=True) for s in asked)
    for sentence, answer in zip(own, answers, strict=True):
        both = zip(sentence.frames, answer.sentence.frames, strict=True)
        yield replace(sentence, frames=[replace(f, sense=other.sense) for f, other in both])


def _closest_labels(archive: StrPath, source: str, target: str) -> dict[str, str]:
    """Maps each paired source label to its closest target label."""
    with unpacked_archive(local_archive(archive)) as folder:
        record = Record.read(folder)
    for link in record.links if record else []:
        if (link["source"], link["target"]) == (source, target) and (
            # A pair that lost to one with another source still says what this source's label means.
            pairs := link["pairs"] + link["outdone"]
        ):
            pairs.sort(key=lambda pair: pair["cost"])
            return {pair["source"]: pair["target"] for pair in reversed(pairs)}
    raise UserError(f"{archive}: CLAR paired no labels from {source} to {target} in this model")


def _rename(sentence: Sentence, names: Mapping[str, str]) -> Sentence:
    """Drops the roles without a pair, and the frames that lose all of theirs."""
    frames = []
    for frame in sentence.frames:
        if kept := [replace(a, role=names[a.role]) for a in frame.arguments if a.role in names]:
            frames.append(replace(frame, arguments=kept))
    return replace(sentence, frames=frames)
