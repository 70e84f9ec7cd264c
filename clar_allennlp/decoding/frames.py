"""Labels a batch of sentences from a network's scores. Every engine goes through here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy
from more_itertools import chunked

from clar_allennlp.corpus import Frame, Sentence
from clar_allennlp.decoding.example import Example
from clar_allennlp.decoding.label_set import LabelSet
from clar_allennlp.decoding.probabilities import softmax
from clar_allennlp.decoding.roles import choose_arguments
from clar_allennlp.decoding.scores import NO_PREDICATE, VERB, FrameQuery, FrameScores, WordScores
from clar_allennlp.decoding.senses import Predicate, choose_sense, frame_query, lemma_of_sense
from clar_allennlp.decoding.spans import add_spans
from clar_allennlp.decoding.trees import likeliest_parents, likeliest_relations, well_formed_parents

_CELLS_AT_ONCE = 4_000  # frames times words; this bounds the memory that a long sentence takes


def label_batch(
    examples: Sequence[Example],
    labels: LabelSet,
    words: WordScores,
    score_frames: Callable[[FrameQuery], FrameScores],
) -> list[Sentence]:
    """
    Finds the predicates of a batch, and gives each its sense and its arguments.

    # Parameters

    examples : The batch's sentences, in the order of its rows.
    labels : The label set of the network that read them.
    words : That network's scores for the batch's words.
    score_frames : Runs the rest of that network on some of the batch's predicates.

    # Returns

    A copy of each example's sentence, with the predicted frames.
    """
    lengths = numpy.array([len(example.sentence.words) for example in examples])
    frames: list[list[Frame]] = [[] for _ in examples]
    lemmas: list[dict[int, str]] = [{} for _ in examples]
    found = _predicates(examples, labels, words.kinds)
    for chunk in chunked(found, max(_CELLS_AT_ONCE // int(lengths.max()), 1)):
        query = frame_query(labels.lexicon, [predicate for predicate, _ in chunk])
        scores = score_frames(query)
        arguments = choose_arguments(labels, scores.roles, lengths[query.rows])
        answers = zip(
            chunk, arguments, softmax(scores.senses), softmax(scores.endings), strict=True
        )
        for (predicate, score), own_arguments, senses, endings in answers:
            sense, sense_score = choose_sense(labels.lexicon, predicate, senses, endings)
            frame = Frame(predicate.position, sense, own_arguments)
            frame.score, frame.sense_score = _rounded(score), _rounded(sense_score)
            frames[predicate.row].append(frame)
            lemmas[predicate.row][frame.predicate] = lemma_of_sense(
                labels.lexicon, predicate, sense
            )
    return [
        _answer(example, frames[row], lemmas[row], labels, words, row)
        for row, example in enumerate(examples)
    ]


def _predicates(
    examples: Sequence[Example], labels: LabelSet, kinds: numpy.ndarray | None
) -> Iterator[tuple[Predicate, float]]:
    """Yields the predicates in order, each with its probability, which is 1 for a marked one."""
    for row, example in enumerate(examples):
        scores: dict[int, float] = {}
        if example.predicates != "given":
            labels.require_finder()
            assert kinds is not None
            probabilities = softmax(kinds[row, : len(example.sentence.words)])
            either = 1 - probabilities[:, NO_PREDICATE]  # verbs and others count together
            wanted = either > 0.5
            if example.predicates == "verbs":
                wanted &= probabilities[:, VERB] >= either / 2
            scores.update(zip(wanted.nonzero()[0].tolist(), either[wanted].tolist(), strict=True))
            if example.is_foreign and example.uses_tree:  # the finder never met its verbs
                tags = enumerate(example.columns.tags or [])
                scores.update((word, 1.0) for word, tag in tags if tag == "VERB")
        scores.update((frame.predicate, 1.0) for frame in example.sentence.frames)
        for position in sorted(scores):
            yield Predicate.look_up(labels.lexicon, example, row, position), scores[position]


def _answer(
    example: Example,
    frames: list[Frame],
    lemmas: dict[int, str],
    labels: LabelSet,
    words: WordScores,
    row: int,
) -> Sentence:
    """Adds spans to the frames. Bare words also get the model's tree and predicates' lemmas."""
    given, size = example.sentence, len(example.sentence.words)
    answer = replace(given, frames=frames, annotated=True, blind=False)
    given_parents = given.heads or given.predicted_heads
    parents = given_parents if example.uses_tree else None
    is_bare = not (given_parents or given.lemmas or given.predicted_lemmas or given.source)
    if labels.predicts_trees and parents is None:
        logits = words.parents[row, :size, :size]
        parents = likeliest_parents(logits)
        if is_bare:
            answer.predicted_heads = well_formed_parents(logits)
        if is_bare and labels.relations and answer.predicted_heads:
            answer.predicted_relations = likeliest_relations(
                words.relations[row, :size], labels.relations, answer.predicted_heads
            )
            if labels.syntax is not None and words.kinds is not None:
                _mark_obliques(answer, words.kinds[row])
    if is_bare and lemmas:
        answer.predicted_lemmas = [lemmas.get(word) or "_" for word in range(size)]
    add_spans(given.words, parents or [-1] * size, frames)
    return answer


def _mark_obliques(answer: Sentence, kinds: numpy.ndarray) -> None:
    """A network that reads trees has `nmod` for `obl` too, which is UD 2's name under a verb."""
    assert answer.predicted_heads is not None and answer.predicted_relations is not None
    verbs = {f.predicate for f in answer.frames if kinds[f.predicate].argmax() == VERB}
    for word, parent in enumerate(answer.predicted_heads):
        if parent in verbs and answer.predicted_relations[word] == "nmod":
            answer.predicted_relations[word] = "obl"


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 4)
