"""
Measures what it costs that raw text keeps `del` and `al` whole, where UD has `de el` and `a el`.

    python benchmarks/spanish_contractions.py [ARCHIVE]

An English model labels Spanish words both ways. Parallel UD shows how many roles change, and AnCora
whether they change for the better.
"""

import sys

import conllu
from common import pud, sentences
from xopen import xopen

import clar_allennlp as clar
from clar_allennlp.corpus import Argument, Frame, sentence_from_json
from clar_allennlp.scoring import Scorer

PARTS = {"del": ["de", "el"], "al": ["a", "el"], "Del": ["De", "el"], "Al": ["A", "el"]}


def label(labeller, corpus, split):
    """Labels lists of tokens. The frames count tokens, also where those were split into words."""
    versions = [
        [
            (position, word)
            for position, token in enumerate(tokens)
            for word in (PARTS.get(token, [token]) if split else [token])
            if token != "_"  # AnCora's dropped subject
        ]
        for tokens in corpus
    ]
    answers = labeller.label([[word for _, word in words] for words in versions], "es")
    for words, answer in zip(versions, answers, strict=True):
        at = [position for position, _ in words]
        yield [
            Frame(at[f.predicate], f.sense, [Argument(a.role, at[a.head]) for a in f.arguments])
            for f in sentence_from_json(answer).frames
        ]


def argument_f1(gold, system):
    scorer = Scorer()
    for frames in zip(gold, system, strict=True):
        scorer.add(*frames)
    return 100 * scorer.arguments.f1


def tokens_of(sentence):
    """Gives a UD sentence's words, but with `del` and `al` as the text has them."""
    words = {word["id"]: word["form"] for word in sentence if isinstance(word["id"], int)}
    for token in sentence:
        if isinstance(token["id"], tuple) and token["form"] in PARTS:
            first, _, second = token["id"]
            words[first] = token["form"]
            del words[second]
    return list(words.values())


def as_in_english(sentence):
    """Gives AnCora's frames with English names, and a preposition's role on its object."""

    def converted(argument):
        number, _, function = argument.role.upper().partition("-")
        head = argument.head
        if sentence.pos[head] == "s" and head in sentence.heads[head:]:
            head = sentence.heads.index(head, head)
        return Argument(f"{number}-{function}" if number == "ARGM" else number, head)

    words = sentence.words
    return [
        Frame(f.predicate, f.sense, [converted(a) for a in f.arguments if words[a.head] != "_"])
        for f in sentence.frames
    ]


if __name__ == "__main__":
    labeller = clar.load(sys.argv[1] if len(sys.argv) > 1 else "pretrained", labels="en")
    with xopen(pud("es")) as file:
        corpus = [*map(tokens_of, conllu.parse_incr(file))]
    agreement = argument_f1(label(labeller, corpus, True), label(labeller, corpus, False))
    print(f"Parallel UD: the two ways agree with an argument F1 of {agreement:.1f}")

    ancora = [s for s in sentences("es") if PARTS.keys() & set(s.words)]
    gold = [*map(as_in_english, ancora)]
    for split in True, False:
        found = label(labeller, [s.words for s in ancora], split)
        # AnCora marks only verbs, so frames of other words are neither right nor wrong.
        judged = [
            [frame for frame in own if frame.predicate in {f.predicate for f in frames}]
            for own, frames in zip(found, gold, strict=True)
        ]
        way = "split" if split else "whole"
        print(
            f"AnCora, {len(ancora)} sentences, {way}: argument F1 {argument_f1(gold, judged):.1f}"
        )
