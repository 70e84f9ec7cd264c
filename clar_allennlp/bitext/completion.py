"""Gives parallel text the roles and the word links that its files lack."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace

from more_itertools import constrained_batches, flatten

from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.workers import progress
from clar_allennlp.bitext.sides import ParallelText
from clar_allennlp.corpus import Frame, Sentence
from clar_allennlp.corpus.tags import tagged_verbs
from clar_allennlp.files import StrPath
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.word_linker import WordLinker
from clar_allennlp.text.requests import Request

_WINDOW_WORDS = 10_000  # their vectors are in memory together


class Completion:
    """
    Labels and links a text. Iterating it does the work, and yields the text's chunks.

    # Parameters

    text : `ParallelText`
        The sentence pairs as their files have them.
    linker : `WordLinker | None`
        Finds the links, unless the text has its own.
    labeller : `Labeller | None`
        Labels the sentences that have no roles.
    languages : `Sequence[str]`
        Those of the sides to label: none, the source, or both.
    rating : `bool`
        Whether the linker also rates each pair as a translation, into `likenesses`.
    """

    def __init__(
        self,
        text: ParallelText,
        linker: WordLinker | None,
        labeller: Labeller | None,
        languages: Sequence[str],
        rating: bool,
    ) -> None:
        self._text, self._linker, self._labeller = text, linker, labeller
        self._languages, self._rating = languages, rating
        self._marked = [side.has_predicates() for side in text.sides[: len(languages)]]
        self.likenesses = array("f")  # the two numbers of each pair's `PairLikeness`, end to end

    def __iter__(self) -> Iterator[list[SentencePair]]:
        with progress("labelling" if self._labeller else "linking", self._text.size) as bar:
            for chunk in self._text:
                done: list[SentencePair] = []
                for window in constrained_batches(chunk, _WINDOW_WORDS, None, _words, strict=False):
                    done += self._complete(window)
                    bar.update(len(window))
                yield done

    def _complete(self, window: Sequence[SentencePair]) -> list[SentencePair]:
        sides = [[pair.source for pair in window], [pair.target for pair in window]]
        with self._linker.vectors.remembering() if self._linker else nullcontext():
            for side, language in enumerate(self._languages):
                assert self._labeller is not None
                path, marked = self._text.sides[side].path, self._marked[side]
                sides[side] = _label(self._labeller, sides[side], language, path, marked)
            pairs = [*map(SentencePair, *sides, (pair.links for pair in window))]
            if self._linker is None:
                return pairs
            if self._rating:
                self.likenesses.extend(flatten(self._linker.rate(pairs)))
            return self._linker.link(pairs)


def _words(pair: SentencePair) -> int:
    return len(pair.source.words) + len(pair.target.words)


def _label(
    labeller: Labeller, sentences: list[Sentence], language: str, path: StrPath, marked: bool
) -> list[Sentence]:
    """
    Labels the sentences that have no roles, and keeps the others as they are.

    `marked` says whether their file marks any predicate. If not, it can't mean that there are none.
    """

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


def _search_for_predicates(labeller: Labeller, sentence: Sentence, language: str) -> Request:
    """Asks for all tagged verbs as predicates, since the model may have learnt only some."""
    verbs = tagged_verbs(sentence)
    if verbs is None:
        return Request(language, sentence)
    only_those = labeller.verbs_only or not labeller.label_set(language).finds_predicates
    return Request(language, replace(sentence, frames=[*map(Frame, verbs)]), only_those)
