"""The function `project`, which is all of `clar project`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from more_itertools import chunked, flatten
from typing_extensions import Unpack

from clar_allennlp.alignment.projection import project_frames
from clar_allennlp.alignment.settings import DEFAULT_CONFIDENCE, Settings, check_fractions
from clar_allennlp.alignment.spool import Spool
from clar_allennlp.alignment.workers import CHUNK_PAIRS, progress
from clar_allennlp.bitext.inputs import InputOptions, Inputs, LinkedText
from clar_allennlp.bitext.target_labels import closest_labels, in_target_labels
from clar_allennlp.corpus import Sentence, write_corpus
from clar_allennlp.files import StrPath, UserError


@dataclass
class ProjectedText:
    """
    Holds what `project` made. Iterating it gives the target's sentences that got a frame.

    They stay in a temporary file while this object lives, so their number doesn't matter.
    """

    # It counts the pairs read (`sentences`), those that are no translations (`untranslated`, of
    # which `first_untranslated` lists some) and those that got roles (`projected`).
    summary: dict[str, Any]
    _chunks: Spool[list[Sentence]] = field(repr=False)

    def __len__(self) -> int:
        return self.summary["projected"]

    def __iter__(self) -> Iterator[Sentence]:
        return flatten(self._chunks)


def project(
    source: StrPath,
    target: StrPath,
    output: StrPath | None = None,
    *,
    min_confidence: float = DEFAULT_CONFIDENCE,
    target_labels: bool = False,
    **options: Unpack[InputOptions],
) -> ProjectedText:
    """
    Makes training data by carrying the source's roles onto its translation.

    A fault in the input or the options raises a `UserError`, as does a text in which nothing could
    be projected. No output is left then.

    # Parameters

    source, target : `StrPath`
        Files with equally many sentences: corpora in any format, or text with a sentence a line.
        Any roles of the target are ignored.
    output : `StrPath`, optional
        A corpus file for the result, whose extension picks the format; "-" is standard output.
    min_confidence : `float`, optional (default = `0.5`)
        The confidence that a role and its frame must both have.
    target_labels : `bool`, optional (default = `False`)
        Whether to rename the roles by the `archive`'s CLAR pairs, and to take its senses.
    options : `InputOptions`
        Where roles and links come from: `archive`, `languages`, `links`, `encoder` and so on.

    # Returns

    A `ProjectedText`, with the sentences and a summary.
    """
    inputs = Inputs(source, target, **options)
    paths = inputs.paths()
    check_fractions(min_confidence=min_confidence)
    if target_labels and inputs.archive is None:
        raise UserError("--target-labels needs the --archive whose label pairs it uses")
    if target_labels and inputs.labels:
        raise UserError("--target-labels uses both languages' own label sets: leave out --labels")
    result = cache(partial(_project, inputs, min_confidence, target_labels))

    def sentences() -> Iterator[Sentence]:
        yield from result()  # only once the output is open, so that a wrong path shows first

    if output is not None:
        write_corpus(sentences(), output, inputs=paths)
    return result()


def _project(inputs: Inputs, min_confidence: float, target_labels: bool) -> ProjectedText:
    sides = inputs.read()
    labeller, languages = inputs.labeller if target_labels else None, inputs.languages or ()
    names = closest_labels(labeller, *languages) if labeller else {}  # fails before the long work
    text = inputs.link(sides, label_target=False)
    sentences = _with_frames(text, min_confidence, Settings(verbs_only=inputs.verbs_only))
    if labeller:
        sentences = in_target_labels(sentences, names, labeller, languages[1])
    summary = {**text.summary(), "projected": 0}

    def counted(chunk: list[Sentence]) -> list[Sentence]:
        summary["projected"] += len(chunk)
        return chunk

    chunks = Spool(map(counted, chunked(sentences, CHUNK_PAIRS)))
    if not summary["projected"]:
        advice = "check the links, or lower --min-confidence"
        if summary["untranslated"]:
            advice = f"{summary['untranslated']:,} pair(s) are no translations; else {advice}"
        raise UserError(f"no role could be projected: {advice}")
    return ProjectedText(summary, chunks)


def _with_frames(text: LinkedText, min_confidence: float, settings: Settings) -> Iterator[Sentence]:
    """Yields the target sentences that get a frame."""
    with progress("projecting", len(text.untranslated)) as bar:
        for pair in flatten(text):
            if (sentence := project_frames(pair, min_confidence, settings)).frames:
                yield sentence
            bar.update()
