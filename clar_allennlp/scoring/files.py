"""Scores one corpus file against another."""

import json
from collections.abc import Iterator, Mapping
from itertools import zip_longest

from clar_allennlp.corpus import Sentence, read_corpus
from clar_allennlp.files import CorpusError, StrPath, UserError, read_lines
from clar_allennlp.scoring.scorer import Scorer


def sentence_pairs(
    gold_path: StrPath, system_path: StrPath, *, encoding: str = "utf-8"
) -> Iterator[tuple[Sentence, Sentence]]:
    """
    Read two corpus files side by side, and yield each gold sentence with the system's.

    The formats may differ. Where the words or the numbers of sentences do, CorpusError is raised.
    """
    if gold_path == system_path == "-":
        raise UserError("only one of the two files can be standard input")
    pairs = zip_longest(
        read_corpus(gold_path, encoding=encoding), read_corpus(system_path, encoding=encoding)
    )
    for count, (gold, system) in enumerate(pairs):
        if gold is None or system is None:
            longer, shorter = (gold_path, system_path) if gold else (system_path, gold_path)
            cause = f"this sentence is not in {shorter}, which ends after {count:,} sentence(s)"
            raise CorpusError(longer, (gold or system).line, cause)
        if gold.words != system.words:
            cause = f"the sentence differs from {gold_path}:{gold.line}: "
            raise CorpusError(system_path, system.line, cause + _difference(gold, system))
        yield gold, system


def _difference(gold: Sentence, system: Sentence) -> str:
    for number, (wanted, given) in enumerate(zip(gold.words, system.words, strict=False), 1):
        if wanted != given:
            return f"word {number} is {given!r} here and {wanted!r} there"
    return f"it has {len(system.words)} words here and {len(gold.words)} there"


def score_files(
    gold_path: StrPath,
    system_path: StrPath,
    *,
    merge: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
) -> Scorer:
    """
    Compute the CoNLL-2009 semantic score of one file against another, as `clar score` does.

    # Parameters

    gold_path : The corpus with the right answers. Its sentences that nobody annotated, such as
        UP's `no-up`, count for nothing.
    system_path : The same sentences as a system labelled them, in any corpus format.
    merge : Renames roles on both sides before they are compared, as in `{"THL": "TWHEN"}`.
    encoding : The encoding of both files.

    # Returns

    A `Scorer`, whose `semantic`, `arguments`, `senses`, `rolesets` and `predicates` each have
    `precision`, `recall` and `f1`, from 0 to 1. Its `labels` has the same for each role.
    """
    scorer = Scorer(merge)
    annotated = False
    for gold, system in sentence_pairs(gold_path, system_path, encoding=encoding):
        annotated |= gold.annotated
        if gold.annotated or gold.frames:
            scorer.add(gold.frames, system.frames)
    if not annotated:
        raise CorpusError(gold_path, None, "the gold file has no senses or roles to score against")
    return scorer


def read_merge(path: StrPath, encoding: str = "utf-8") -> dict[str, str]:
    """Read a JSON object that maps each label to the one that it is merged into."""
    expected = 'expected a JSON object from label to merged label, like {"THL": "TWHEN"}'
    lines = (line.lstrip() for _, line in read_lines(path, encoding))
    # Comments become blank lines, which keeps the line numbers.
    text = "\n".join("" if line.startswith(("#", "//")) else line for line in lines)
    try:
        merge = json.loads(text)
    except json.JSONDecodeError as error:
        raise CorpusError(path, error.lineno, f"{expected} ({error.msg})") from None
    except (ValueError, RecursionError):  # a huge number, or deep nesting
        merge = None
    if not isinstance(merge, dict) or not all(isinstance(name, str) for name in merge.values()):
        raise CorpusError(path, None, expected)
    return merge
