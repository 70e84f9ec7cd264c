"""The function `align`, which is all of `clar align`."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from more_itertools import flatten
from typing_extensions import Unpack

from clar_allennlp.alignment.aligner import Aligner, json_lines
from clar_allennlp.alignment.counts import Counts
from clar_allennlp.alignment.frame_pairs import AlignmentRecord
from clar_allennlp.alignment.gold import GoldAlignment
from clar_allennlp.alignment.model import AlignmentModel
from clar_allennlp.alignment.model_file import load_model
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.settings import Settings, check_fractions
from clar_allennlp.alignment.tables import LabelTable
from clar_allennlp.bitext.inputs import InputOptions, Inputs, LinkedText
from clar_allennlp.corpus.tags import NOMINAL, VERBAL
from clar_allennlp.files import StrPath, UserError
from clar_allennlp.reports.alignment_files import AlignmentFiles


@dataclass
class AlignedText:
    """
    Holds what `align` found. Iterating it gives each sentence pair's record, as in the output file.

    The corpus stays in temporary files while this object lives, so its size doesn't matter.
    """

    summary: dict[str, Any]  # as `clar align --json` prints it
    model: AlignmentModel | None  # None with `overlap_only`
    table: LabelTable  # how often each source role is aligned to each target role
    _records: "_Records" = field(repr=False)

    def __len__(self) -> int:
        return self.summary["sentences"]

    def __iter__(self) -> Iterator[AlignmentRecord]:
        return iter(self._records)

    def with_sentences(self) -> Iterator[tuple[SentencePair, AlignmentRecord]]:
        """Yields each pair of sentences, with their frames and word links, beside its record."""
        return self._records.with_sentences()


def align(
    source: StrPath,
    target: StrPath,
    output: StrPath | None = None,
    *,
    threshold: float = Settings.threshold,
    predicate_share: float = Settings.predicate_share,
    unlinked_factor: float = Settings.unlinked_factor,
    alpha: float | None = None,
    beta: float | None = None,
    tune: bool = False,
    model: StrPath | AlignmentModel | None = None,
    overlap_only: bool = False,
    table: StrPath | None = None,
    heat_map: StrPath | None = None,
    lexicon: StrPath | None = None,
    html: StrPath | None = None,
    save_model: StrPath | None = None,
    save_links: StrPath | None = None,
    gold: StrPath | None = None,
    gold_base: int | None = None,
    jobs: int = 1,
    **options: Unpack[InputOptions],
) -> AlignedText:
    """
    Finds which predicates and arguments of two translated texts correspond.

    The output files appear together, once all are whole. A fault in the input or the options
    raises a `UserError`, and leaves none of them.

    # Parameters

    source, target : `StrPath`
        Files with equally many sentences: corpora in any format, or text with a sentence a line.
    output : `StrPath`, optional
        A JSON Lines file for the records; "-" is standard output.
    threshold, predicate_share, unlinked_factor : `float`, optional
        The options of the method, as in `Settings`.
    alpha, beta : `float`, optional
        The weights of the predicates' and of the roles' probabilities. By default they are the
        `model`'s, or else 0.15 and 0.1.
    tune : `bool`, optional (default = `False`)
        Whether to find both weights by a grid search.
    model : `StrPath | AlignmentModel`, optional
        Probabilities to use, in place of learning them from this text.
    overlap_only : `bool`, optional (default = `False`)
        Whether to use no probabilities at all.
    table, heat_map, lexicon, html, save_model, save_links : `StrPath`, optional
        More files to write, as in `AlignmentFiles`.
    gold : `StrPath`, optional
        A file of word links or of records, to score against. The scores go into the summary.
    gold_base : `int`, optional
        The position of a sentence's first word in gold word links, 0 or 1.
    jobs : `int`, optional (default = `1`)
        How many processes share the work.
    options : `InputOptions`
        Where roles and links come from: `archive`, `languages`, `links`, `encoder` and so on.

    # Returns

    An `AlignedText`, with the records, a summary, the model and the table of labels.
    """
    inputs = Inputs(source, target, **options)
    settings = Settings(threshold, predicate_share, unlinked_factor, inputs.verbs_only)
    weights = {name: x for name, x in {"alpha": alpha, "beta": beta}.items() if x is not None}
    check_fractions(**weights)
    if tune + overlap_only + (model is not None) > 1:
        raise UserError("--tune, --model and --overlap-only exclude each other")
    if weights and (tune or overlap_only):
        raise UserError("--alpha and --beta go with neither --tune nor --overlap-only")
    if overlap_only and save_model:
        raise UserError("--overlap-only learns no model to save")
    if jobs < 1:
        raise UserError("--jobs must be at least 1")

    files = AlignmentFiles(
        inputs.paths(model, gold), output, table, heat_map, lexicon, html, save_model, save_links
    )
    with files, _fewer_collections():
        text = inputs.read(at_spaces=gold is not None)
        with_words = any(side.split_by_rules for side in text.sides)
        if with_words and save_links:
            raise UserError(
                "--save-links would count words that no file has: first split the text with "
                "`clar label --from lines --output FILE.jsonl`, and align that"
            )
        chosen = None if model is None else _given_model(model, weights)
        scorer = None
        if gold is not None:
            scorer = GoldAlignment(gold, text.size, settings, gold_base, inputs.encoding)

        linked = inputs.link(text, label_target=True)
        aligner = Aligner(linked, settings, jobs, text.size)
        if chosen is not None and aligner.is_reversed(chosen):
            name = "the model" if isinstance(model, AlignmentModel) else model
            raise UserError(f"{name} was learnt with source and target the other way round")
        if chosen is None and not overlap_only:
            chosen = aligner.learn(tune=tune, **weights)

        records = _Records(linked, aligner, chosen, with_words)
        counts = records.write(files)
        summary = _summary(linked, counts, chosen)
        if scorer is not None:
            for pair, record in records.with_sentences():
                scorer.add(pair, record)
            summary["gold"] = scorer.as_dict()
        files.finish(flatten(linked), records.with_sentences(), counts, chosen, summary)
    return AlignedText(summary, chosen, LabelTable.of(counts), records)


@dataclass
class _Records:
    """Makes the records anew each time that they are read, which is quicker than storing them."""

    text: LinkedText
    aligner: Aligner
    model: AlignmentModel | None
    with_words: bool  # no file has the words that were split here, so the records must

    def __iter__(self) -> Iterator[AlignmentRecord]:
        if self.with_words:
            return (record for _, record in self.with_sentences())
        return self.aligner.align(self.model)  # which needs no sentence parsed again

    def with_sentences(self) -> Iterator[tuple[SentencePair, AlignmentRecord]]:
        for pair, record in zip(flatten(self.text), self.aligner.align(self.model), strict=True):
            yield pair, self._finished(pair, record)

    def write(self, files: AlignmentFiles) -> Counts:
        """Writes all records to the main output, and returns what they align."""
        if self.with_words:
            chunks = zip(self.text, self.aligner.chunks(self.model, list), strict=True)
            texts: Iterator[tuple[str, Counts]] = (
                (json_lines(map(self._finished, pairs, records)), own)
                for pairs, (records, own) in chunks
            )
        else:  # the workers write the JSON, and the sentences are not parsed again
            texts = self.aligner.chunks(self.model, json_lines)
        counts = Counts()
        for lines, own in texts:
            files.add_records(lines)
            counts.add(own)
        return counts

    def _finished(self, pair: SentencePair, record: AlignmentRecord) -> AlignmentRecord:
        if self.with_words:
            record["words"] = [pair.source.words, pair.target.words]
        return record


def _given_model(given: StrPath | AlignmentModel, weights: dict[str, float]) -> AlignmentModel:
    """Loads or copies the model, and gives it the caller's `alpha` and `beta`, if any."""
    model = copy(given) if isinstance(given, AlignmentModel) else load_model(given)
    model.alpha, model.beta = weights.get("alpha", model.alpha), weights.get("beta", model.beta)
    return model


def _summary(text: LinkedText, counts: Counts, model: AlignmentModel | None) -> dict[str, Any]:
    always = [(source, target) for target in (VERBAL, NOMINAL) for source in (VERBAL, NOMINAL)]
    kinds = {"-".join(kind): counts.kinds[kind] for kind in [*always, *sorted(counts.kinds)]}
    summary = {**text.summary(), "pairs": counts.kinds.total(), "kinds": kinds}
    if model is not None:
        summary.update(alpha=model.alpha, beta=model.beta)
    return summary


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """Aligning makes many small lists with no cycles, which the collector would keep searching."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
