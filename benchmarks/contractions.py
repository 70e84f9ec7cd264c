"""
Measures what it costs that raw text keeps `zum` whole, where the training corpus has `zu dem`.

    python benchmarks/contractions.py GERMAN_ARCHIVE

The German dev set is labelled from its words alone, as it is and with its contractions put back.
"""

import sys

from common import sentences

import clar_allennlp as clar
from clar_allennlp.corpus import Argument, Frame
from clar_allennlp.scoring import Scorer

CONTRACTIONS = {
    **{"an dem": "am", "an das": "ans", "auf das": "aufs", "bei dem": "beim", "für das": "fürs"},
    **{"in dem": "im", "in das": "ins", "von dem": "vom", "zu dem": "zum", "zu der": "zur"},
}


def contracted(sentence):
    """Each word of ordinary text, by the position that its first part has in the corpus."""
    words = dict(enumerate(sentence.words))
    for position, (first, second) in enumerate(
        zip(sentence.words, sentence.words[1:], strict=False)
    ):
        short = CONTRACTIONS.get(f"{first.lower()} {second}")
        if short and sentence.pos[position + 1] == "DET":  # a relative pronoun is never contracted
            words[position] = first[0] + short[1:]
            del words[position + 1]
    return words


def score(labeller, corpus, versions):
    scorer = Scorer()
    answers = labeller.label([list(words.values()) for words in versions], "de")
    for sentence, words, answer in zip(corpus, versions, answers, strict=True):
        at = list(words)
        frames = [
            Frame(
                at[f["predicate"]],
                f["sense"],
                [Argument(a["role"], at[a["head"]]) for a in f["arguments"]],
            )
            for f in answer["frames"]
        ]
        scorer.add(sentence.frames, frames)
    return 100 * scorer.arguments.f1


if __name__ == "__main__":
    corpus = sentences("de")
    split, whole = [dict(enumerate(s.words)) for s in corpus], [*map(contracted, corpus)]
    print(f"{sum(map(len, split)) - sum(map(len, whole))} contractions in {len(corpus)} sentences")
    for archive in sys.argv[1:]:
        labeller = clar.load(archive)
        before, after = (score(labeller, corpus, versions) for versions in (split, whole))
        print(f"{archive}: argument F1 {before:.1f} with `zu dem`, {after:.1f} with `zum`")
