"""
Word links and predicate pairs against manual links. Defaults were chosen on the even sentences.

    python benchmarks/alignment_accuracy.py CHINESE_ARCHIVE
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy
from common import MBERT, PARALLEL, XLMR, pud
from tabulate import tabulate

from clar_allennlp.alignment.gold import WordLinkScore
from clar_allennlp.alignment.links import LinkFile, format_links
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.bitext.aligning import align
from clar_allennlp.corpus import Sentence, write_corpus
from clar_allennlp.files import read_lines
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.word_linker import WordLinker
from clar_allennlp.scoring import Tally
from clar_allennlp.text.pieces import Pieces

PARTS = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}


def gold_links(name, pairs, base):
    lines = LinkFile(name, read_lines(PARALLEL / name), len(pairs), base)
    sizes = ([len(side.words) for side in pair[:2]] for pair in pairs)
    return [line.parse(*size) for line, size in zip(lines, sizes, strict=True)]


def mutual_best(vectors, pairs):
    """The baseline: two words are linked if a piece of each is the other's closest."""
    for pair in pairs:
        split = [vectors.splitter(side.words) for side in pair[:2]]
        pieces = vectors.encode([Pieces(ids, [1] * len(ids)) for ids, _ in split])
        source, target = (side / numpy.linalg.norm(side, axis=1)[:, None] for side in pieces)
        cosines = source @ target.T
        best = (cosines == cosines.max(0)) & (cosines == cosines.max(1)[:, None])
        words = [numpy.repeat(range(len(counts)), counts).tolist() for _, counts in split]
        yield {(words[0][i], words[1][j]) for i, j in numpy.argwhere(best).tolist()}


def word_links(mbert, xlmr):
    """Yields the rows of the table of alignment error rates, for those two linkers."""
    lines = (line.split("|||") for _, line in read_lines(PARALLEL / "news.zh-en.txt"))
    pairs = [SentencePair(Sentence(zh.split()), Sentence(en.split())) for zh, en in lines]
    gold = gold_links("news.zh-en.gold", pairs, base=1)
    for name, links in [
        ("mutual best, mBERT", list(mutual_best(mbert.vectors, pairs))),
        ("ours, mBERT", [pair.links for pair in mbert.link(pairs)]),
        ("ours, XLM-R", [pair.links for pair in xlmr.link(pairs)]),
    ]:
        scores = [WordLinkScore() for _ in PARTS]
        for score, part in zip(scores, PARTS.values(), strict=True):
            for both in zip(gold[part], links[part], strict=True):
                score.add(*both)
        yield [name, *(100 * score.error_rate for score in scores)]


def predicate_pairs(labeller, mbert, folder):
    """Yields the rows of the table of verb pairs. Files that the rows need go into `folder`."""
    labelling = {"archive": labeller, "languages": ["en", "zh"], "mismatches": "keep"}
    unchecked = align(pud("en"), pud("zh"), verbs_only=True, **labelling)
    verbs = [pair for pair, _ in unchecked.with_sentences()]
    gold = [links.sure for links in gold_links("pud.en-zh.links", verbs, base=0)]
    labelled = [folder / "en.conll09", folder / "zh.conll09"]
    for side, path in enumerate(labelled):
        write_corpus((pair[side] for pair in verbs), path)

    def row(name, found):
        tallies = []
        for pair, *both in zip(verbs, gold, found, strict=True):
            tags = pair.source.pos, pair.target.pos
            own = (
                {(i, j) for i, j in links if tags[0][i] == tags[1][j] == "VERB"} for links in both
            )
            tallies.append(Tally.of(*own))
        total, *halves = (sum(tallies[part], Tally()) for part in PARTS.values())
        rates = [total.precision, total.recall, total.f1, *(half.f1 for half in halves)]
        return [name, *(100 * rate for rate in rates)]

    def aligned_row(name, aligned):
        found = [[(p["source"], p["target"]) for p in record["pairs"]] for record in aligned]
        in_gold = sum(len(set(a) & set(b)) for a, b in zip(gold, found, strict=True))
        counts = [aligned.summary["pairs"], in_gold, aligned.summary["untranslated"]]
        return [*row(name, found), *counts]

    def on_links(links, **options):
        (folder / "links").write_text("".join(map(format_links, links)))
        return align(*labelled, links=folder / "links", **options)

    linker = WordLinker(labeller.engine.word_vectors)
    bare = [SentencePair(*(replace(side, frames=[]) for side in pair[:2])) for pair in verbs]
    blind = [pair.links for pair in linker.link(bare)]
    yield row("mutual-best word links alone, mBERT", mutual_best(mbert.vectors, verbs))
    yield row("our word links alone, blind to predicates", blind)
    yield aligned_row("the slides, on those", on_links(blind, unlinked_factor=1, threshold=0.6))
    yield aligned_row("verbs, unchecked", unchecked)
    del labelling["mismatches"]
    for name, options in {
        "verbs, overlap only": {"verbs_only": True, "overlap_only": True},
        "verbs": {"verbs_only": True},
        "verbs, tuned": {"verbs_only": True, "tune": True},
        "all predicates": {},
    }.items():
        aligned = align(pud("en"), pud("zh"), **labelling, **options)
        if "tune" in options:
            name += f" (α {aligned.model.alpha}, β {aligned.model.beta})"
        yield aligned_row(name, aligned)
    yield aligned_row("verbs, mBERT", align(*labelled, encoder=MBERT))
    yield aligned_row("verbs, mBERT, unchecked", align(*labelled, encoder=MBERT, mismatches="keep"))
    yield aligned_row("verbs, manual word links", on_links(gold))


if __name__ == "__main__":
    mbert = WordLinker.load(MBERT)
    rows = word_links(mbert, WordLinker.load(XLMR))
    print(tabulate(rows, ["AER", *PARTS], "github", floatfmt=".1f"))
    labeller = Labeller.load(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch, labeller.engine.word_vectors.remembering():
        rows = list(predicate_pairs(labeller, mbert, Path(scratch)))
    headers = ["VERB pairs", "P", "R", "F1", "even", "odd", "pairs", "manually linked", "skipped"]
    print(tabulate(rows, headers, "github", floatfmt=".1f"))
