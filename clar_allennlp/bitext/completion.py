"""Gives parallel text the roles and the word links that its files lack."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from more_itertools import constrained_batches

from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.workers import progress
from clar_allennlp.bitext.sides import ParallelText
from clar_allennlp.corpus import Frame, Sentence
from clar_allennlp.corpus.tags import tagged_verbs
from clar_allennlp.files import StrPath
from clar_allennlp.inference.word_linker import DEFAULT_ENCODER, WordLinker
from clar_allennlp.text.requests import Request

if TYPE_CHECKING:  # it imports AllenNLP, which links alone don't need
    from clar_allennlp.inference.labeller import Labeller

_WINDOW_WORDS = 10_000  # their vectors are in memory together


def choose_linker(name: str | None, layers: int | None, labeller: "Labeller | None") -> WordLinker:
    """Unless told otherwise, the labeller's own frozen encoder, so that it runs only once."""
    own = labeller.engine.word_vectors if labeller else None
    if own is not None and name is None and layers is None:
        return WordLinker(own)
    return WordLinker.load(name or DEFAULT_ENCODER, layers)


def complete(
    text: ParallelText,
    linker: WordLinker | None,
    labeller: "Labeller | None" = None,
    languages: Sequence[str] = (),
) -> Iterator[list[SentencePair]]:
    """The text's chunks. `languages` names the sides to label: the source, or both."""
    marked = [side.has_predicates() for side in text.sides[: len(languages)]]
    with progress("labelling" if labeller else "linking", text.size) as bar:
        for chunk in text:
            done: list[SentencePair] = []
            for window in constrained_batches(chunk, _WINDOW_WORDS, get_len=_words, strict=False):
                sides = [[pair.source for pair in window], [pair.target for pair in window]]
                links = [pair.links for pair in window]
                with linker.vectors.remembering() if linker else nullcontext():
                    for side, language in enumerate(languages):
                        assert labeller is not None
                        path = text.sides[side].path
                        sides[side] = _label(labeller, sides[side], language, path, marked[side])
                    pairs = [*map(SentencePair, *sides, links)]
                    done += linker.link(pairs) if linker else pairs
                bar.update(len(window))
            yield done


def _words(pair: SentencePair) -> int:
    return len(pair.source.words) + len(pair.target.words)


def _label(
    labeller: "Labeller", sentences: list[Sentence], language: str, path: StrPath, marked: bool
) -> list[Sentence]:
    """A sentence keeps its roles. Its lack of predicates counts only if its file is `marked`."""

    def is_done(sentence: Sentence) -> bool:
        return marked and (sentence.annotated or any(f.arguments for f in sentence.frames))

    requests = (
        Request(language, s, predicates_given=True)
        if s.frames or (marked and s.blind)
        else _search_for_predicates(labeller, s, language)
        for s in sentences
        if not is_done(s)
    )
    answers = labeller.stream(requests, path)
    return [s if is_done(s) else next(answers).sentence for s in sentences]


def _search_for_predicates(labeller: "Labeller", sentence: Sentence, language: str) -> Request:
    """Each tagged verb is a predicate: a corpus may have taught only some."""
    verbs = tagged_verbs(sentence)
    if verbs is None:
        return Request(language, sentence)
    no_others = labeller.verbs_only or not labeller.label_set(language).finds_predicates
    return Request(language, replace(sentence, frames=[*map(Frame, verbs)]), no_others)
