"""Two sentences that translate each other, and their frames as sets of words."""

from typing import NamedTuple

from more_itertools import map_reduce

from clar_allennlp.corpus import Frame, Sentence
from clar_allennlp.corpus.sentence import ROLE_JOINER
from clar_allennlp.corpus.spans import dependents_of, subtree

PREDICATE_ROLE = "V"

Link = tuple[int, int]  # a source word's position, and a target word's


class SentencePair(NamedTuple):
    """A sentence, its translation, and the links between their words, with positions from 0."""

    source: Sentence
    target: Sentence
    links: list[Link] | None = None  # None until an encoder has found them


class WordSet(NamedTuple):
    """An argument, or the predicate itself, as the positions of its words."""

    role: str
    head: int
    words: list[int]


def tree_of(sentence: Sentence) -> list[list[int]]:
    """Lists each word's dependents. In a sentence without a tree, no word has any."""
    return dependents_of(sentence.heads or sentence.predicted_heads or [-1] * len(sentence.words))


def word_sets(frame: Frame, tree: list[list[int]]) -> list[WordSet]:
    """
    Divides a frame into sets of words, of which no two overlap. `tree` is from `tree_of`.

    The predicate's word comes first. An argument has its span or else its head's subtree, less the
    words of the predicate and of the other arguments.
    """
    by_head = map_reduce(frame.arguments, lambda argument: argument.head)
    taken = {frame.predicate, *by_head}
    sets = [WordSet(PREDICATE_ROLE, frame.predicate, [frame.predicate])]
    for head, arguments in by_head.items():
        if span := arguments[0].span:
            words = [w for w in range(span[0], span[1] + 1) if w == head or w not in taken]
        else:
            words = subtree(tree, head, taken)
        if head == frame.predicate:  # a noun like `worker` is its own argument
            words = []
        taken.update(words)
        role = ROLE_JOINER.join(sorted({argument.role for argument in arguments}))
        sets.append(WordSet(role, head, words))
    return sets


def lemma_of(sentence: Sentence, word: int) -> str:
    """Gives the lemma of the word at that position, or else its form in lower case."""
    lemmas = sentence.lemmas or sentence.predicted_lemmas
    lemma = lemmas[word] if lemmas else ""
    return sentence.words[word].lower() if lemma in ("", "_") else lemma
