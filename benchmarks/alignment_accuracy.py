"""
Word links and predicate pairs against manual links. Defaults were chosen on the even sentences.

    python benchmarks/alignment_accuracy.py runs/en_zh/model.tar.gz
"""

import sys
from dataclasses import replace

import torch
from common import PARALLEL, encode_once, pud
from more_itertools import flatten
from tabulate import tabulate

from clar_allennlp.alignment.aligner import Aligner
from clar_allennlp.alignment.gold import WordLinkScore
from clar_allennlp.alignment.links import LinkFile
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.settings import Settings
from clar_allennlp.bitext.completion import complete
from clar_allennlp.bitext.sides import ParallelFile, ParallelText
from clar_allennlp.corpus import Sentence
from clar_allennlp.files import read_lines
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.word_linker import WordLinker
from clar_allennlp.scoring import Tally
from clar_allennlp.text.pieces import Pieces, PieceSplitter

PARTS = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}


def gold_links(name, pairs, base):
    lines = LinkFile(name, read_lines(PARALLEL / name), len(pairs), base)
    sizes = ([len(side.words) for side in pair[:2]] for pair in pairs)
    return [line.parse(*size) for line, size in zip(lines, sizes, strict=True)]


@torch.no_grad()
def mutual_best(encoder, pairs):
    """The baseline: two words are linked if a piece of each is the other's closest."""
    splitter = PieceSplitter(encoder.tokenizer)
    for pair in pairs:
        split = [splitter(side.words) for side in pair[:2]]
        vectors = encoder([Pieces(ids, [1] * len(ids)) for ids, _ in split])
        source, target = map(torch.nn.functional.normalize, vectors)
        cosines = source @ target.T
        best = (cosines == cosines.amax(0)) & (cosines == cosines.amax(1, True))
        words = [torch.repeat_interleave(torch.tensor(counts)).tolist() for _, counts in split]
        yield {(words[0][i], words[1][j]) for i, j in best.nonzero().tolist()}


def word_links(encoder):
    lines = (line.split("|||") for _, line in read_lines(PARALLEL / "news.zh-en.txt"))
    pairs = [SentencePair(Sentence(zh.split()), Sentence(en.split())) for zh, en in lines]
    gold = gold_links("news.zh-en.gold", pairs, base=1)
    for name, links in [
        ("mutual best", list(mutual_best(encoder, pairs))),
        ("ours", [pair.links for pair in WordLinker(encoder).link(pairs)]),
    ]:
        scores = [WordLinkScore() for _ in PARTS]
        for score, part in zip(scores, PARTS.values(), strict=True):
            for both in zip(gold[part], links[part], strict=True):
                score.add(*both)
        yield [name, *(100 * score.error_rate for score in scores)]


def predicate_pairs(labeller):
    text = ParallelText(ParallelFile(pud("en")), ParallelFile(pud("zh")))
    linker = WordLinker(labeller.frozen_encoder)
    every = list(flatten(complete(text, linker, labeller, ["en", "zh"])))
    labeller.verbs_only = True
    verbs = list(flatten(complete(text, linker, labeller, ["en", "zh"])))
    gold = [links.sure for links in gold_links("pud.en-zh.links", verbs, base=0)]
    bare = [SentencePair(*(replace(side, frames=[]) for side in pair[:2])) for pair in verbs]

    def row(name, found, aligned=None):
        tallies = []
        for pair, *both in zip(verbs, gold, found, strict=True):
            tags = pair.source.pos, pair.target.pos
            own = (
                {(i, j) for i, j in links if tags[0][i] == tags[1][j] == "VERB"} for links in both
            )
            tallies.append(Tally.of(*own))
        total, *halves = (sum(tallies[part], Tally()) for part in PARTS.values())
        rates = [total.precision, total.recall, total.f1, *(half.f1 for half in halves)]
        in_gold = sum(len(set(a) & set(b)) for a, b in zip(gold, found, strict=True))
        return [name, *(100 * rate for rate in rates), aligned, aligned and in_gold]

    def aligned_row(name, pairs, learning=None, **settings):
        aligner = Aligner.of(pairs, Settings(**settings))
        model = None if learning is None else aligner.learn(**learning)
        found = [[(p["source"], p["target"]) for p in r["pairs"]] for r in aligner.align(model)]
        if model is not None:
            name += f" (α {model.alpha}, β {model.beta}, {len(aligner.scores)} rounds)"
        return row(name, found, sum(map(len, found)))

    plain = [
        pair._replace(links=own.links) for pair, own in zip(verbs, linker.link(bare), strict=True)
    ]
    manual = [pair._replace(links=links) for pair, links in zip(verbs, gold, strict=True)]
    yield row("mutual-best word links alone", list(mutual_best(labeller.frozen_encoder, verbs)))
    yield row("our word links alone, blind to predicates", [pair.links for pair in plain])
    yield aligned_row("the slides, on those links", plain, {}, unlinked_factor=1, threshold=0.6)
    yield aligned_row("verbs, overlap only", verbs)
    yield aligned_row("verbs", verbs, {})
    yield aligned_row("verbs, tuned", verbs, {"tune": True})
    yield aligned_row("all predicates, overlap only", every)
    yield aligned_row("all predicates", every, {})
    yield aligned_row("verbs, manual word links", manual, {})


if __name__ == "__main__":
    encode_once()
    labeller = Labeller.load(sys.argv[1])
    print(tabulate(word_links(labeller.frozen_encoder), ["AER", *PARTS], "github", floatfmt=".1f"))
    headers = ["VERB pairs", "P", "R", "F1", "even", "odd", "all pairs", "with a manual link"]
    print(tabulate(predicate_pairs(labeller), headers, "github", floatfmt=".1f"))
