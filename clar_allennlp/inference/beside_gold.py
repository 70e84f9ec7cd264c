"""Labels a gold corpus, for sweeps and reports to score."""

from typing import Any

from clar_allennlp.corpus import Frame
from clar_allennlp.data.corpus_files import corpus_files
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.text.requests import Request


def beside_gold(
    labeller: Labeller, language: str, files: Any
) -> list[tuple[list[Frame], list[Frame]]]:
    """
    Returns each sentence's gold frames and predicted frames, with the predicates given.

    `files` is what the reader's data path has for one language.
    """
    gold = [
        sentence for _, file in corpus_files({language: files}, None) for sentence in file.read()
    ]
    answers = labeller.stream(Request(language, s, predicates_given=True) for s in gold)
    return [(s.frames, answer.sentence.frames) for s, answer in zip(gold, answers, strict=True)]
