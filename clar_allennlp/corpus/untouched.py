"""
Decides whether a sentence without any mark has no predicates, or was never annotated.

Most layouts write both in the same way. Taking an untouched sentence for an annotated one teaches
a model to find no predicates, while published corpora have many that truly have none. So each
run of unmarked sentences is judged as a whole, by how many of them have a verb.
"""

import logging
from collections.abc import Iterable, Iterator
from math import prod

from clar_allennlp.corpus.layouts import BLIND_CONLL2009, CONLLU, UP1
from clar_allennlp.corpus.sentence import Sentence, SourceLines
from clar_allennlp.corpus.tags import tagged_verbs
from clar_allennlp.files import CorpusError, StrPath

logger = logging.getLogger(__name__)

# A run is untouched if it has more words or more sentences with a verb than this. The first limit
# also bounds the memory. The longest run in CoNLL-2009's German trial file has 11 with a verb.
_MOST_WORDS = 5_000
_MOST_VERB_SENTENCES = 40
# So is a shorter one that would be this unlikely in an annotated file. A file has one end, where
# annotators usually stop, but thousands of other runs, which therefore need more evidence.
_UNLIKELY_AT_END = 1e-4
_UNLIKELY_ELSEWHERE = 1e-8
# Of Finnish PropBank's 716 development sentences, only one has a verb and no predicate.
# A lone unmarked one counts as annotated only after this many marked ones.
_FINNISH_STREAK = 20


def settle_unmarked(path: StrPath, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """
    Yield the sentences of one tabular file in order, with `annotated` and `blind` decided for
    those whose `source.implied` is set. It stays set only where the neighbours vouched for it.
    """
    judge = _RunJudge(path)
    run: list[Sentence] = []
    words = 0
    for sentence in sentences:
        if sentence.frames or sentence.annotated:
            yield from judge.settle(run, words, following=sentence)
            run, words = [], 0
            yield sentence
            continue
        run.append(sentence)
        words += len(sentence.words) or 1
        if words > _MOST_WORDS:  # the rest of this run need not wait
            yield from judge.settle(run, words, following=None)
            run = []
    yield from judge.settle(run, words, following=None)


class _RunJudge:
    """Remembers how the annotated part of a file looks, and judges each run against that."""

    def __init__(self, path: StrPath) -> None:
        self._path = path
        self._previous: Sentence | None = None  # the last marked sentence
        self._finnish = False
        self._marked = 0
        self._unmarked = 0  # those with a verb, in runs that counted as annotated
        self._streak = 0  # marked sentences since the last untouched run
        self._warned = False

    def settle(self, run: list[Sentence], words: int, following: Sentence | None) -> list[Sentence]:
        """Decide a run of `words` words, which ends at the marked sentence `following` if any."""
        self._finnish |= following is not None and _source(following).finnish
        if run:
            self._decide(run, words, self._previous or following, at_end=following is None)
        if following is not None:
            _source(following).finnish |= self._finnish and not following.frames
            self._previous = following
            self._marked += 1
            self._streak += 1
        return run

    def _decide(
        self, run: list[Sentence], words: int, witness: Sentence | None, at_end: bool
    ) -> None:
        candidates = [s for s in run if witness and self._could_be_annotated(s, witness)]
        for sentence in run:
            _source(sentence).implied = False
            _source(sentence).finnish = self._finnish
        if witness is None or not candidates:
            return
        verbs = sum(tagged_verbs(sentence) != [] for sentence in candidates)
        # Amid UP 1.0's rows, a sentence with DEPS or MISC shows that plain CoNLL-U has begun.
        plain = _source(witness).columns == UP1 and any(map(_has_deps_or_misc, candidates))
        if plain or words > _MOST_WORDS or self._is_too_long(verbs, at_end):
            self._streak = 0
            self._warn(candidates[0])
            return
        self._unmarked += verbs
        for sentence in candidates:
            _source(sentence).implied = True
            sentence.annotated, sentence.blind = witness.annotated, not witness.annotated

    def _could_be_annotated(self, sentence: Sentence, witness: Sentence) -> bool:
        source = _source(sentence)
        if source.columns == BLIND_CONLL2009:
            return source.implied and not witness.annotated
        if "PRED" not in source.columns:
            return source.implied and (self._finnish or _source(witness).columns == UP1)
        return source.implied

    def _is_too_long(self, verbs: int, at_end: bool) -> bool:
        if self._finnish:
            return verbs > (0 if at_end or self._streak < _FINNISH_STREAK else 1)
        # Laplace's rule of succession, applied to one sentence after the other.
        seen = self._marked + self._unmarked
        chance = prod((self._unmarked + n + 1) / (seen + n + 2) for n in range(verbs))
        limit = _UNLIKELY_AT_END if at_end else _UNLIKELY_ELSEWHERE
        return verbs > _MOST_VERB_SENTENCES or chance < limit

    def _warn(self, first: Sentence) -> None:
        """Plain CoNLL-U is no surprise, but a row with an empty PRED claims to be annotated."""
        if not self._warned and "PRED" in _source(first).columns:
            self._warned = True
            cause = "a long run of sentences without predicates starts; they count as unannotated"
            logger.warning("%s", CorpusError(self._path, first.line, cause))


def _source(sentence: Sentence) -> SourceLines:
    assert sentence.source is not None
    return sentence.source


def _has_deps_or_misc(sentence: Sentence) -> bool:
    source = _source(sentence)
    rows = (line for line in source.text.split("\n") if not line.startswith("#"))
    return source.columns == CONLLU and not all(row.endswith("\t_\t_") for row in rows)
