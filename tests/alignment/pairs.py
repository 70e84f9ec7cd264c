"""Small parallel sentences, written inline."""

from clar_allennlp.alignment.aligner import Aligner
from clar_allennlp.alignment.links import format_links
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.settings import Settings
from clar_allennlp.corpus import Argument, Frame, Sentence, write_corpus


def sentence(text, frames, heads=None, pos=None):
    """`frames` maps a predicate's position to its roles, by head."""
    words = text.split()
    own = [
        Frame(word, f"{words[word]}.01", [Argument(role, head) for head, role in roles.items()])
        for word, roles in frames.items()
    ]
    return Sentence(words, own, heads=heads, pos=pos and pos.split())


def links(text):
    return [tuple(map(int, link.split("-"))) for link in text.split()]


def aligned(pairs, model=None, **settings):
    return list(Aligner.of(pairs, Settings(**settings)).align(model))


def predicate_pairs(record):
    return [(pair["source"], pair["target"]) for pair in record["pairs"]]


def write_pairs(folder, pairs, extension="conll09"):
    """The arguments of `clar align` or `clar project` that name these pairs."""
    files = [folder / f"source.{extension}", folder / f"target.{extension}"]
    for side, file in enumerate(files):
        write_corpus([pair[side] for pair in pairs], file)
    (folder / "links").write_text("".join(format_links(pair.links) for pair in pairs))
    return [*map(str, files), "--links", str(folder / "links")]


GIVE = SentencePair(
    sentence(
        "Ann gave the boy a book",
        {1: {0: "ARG0", 3: "ARG2", 5: "ARG1"}},
        heads=[1, -1, 3, 1, 5, 1],
        pos="PROPN VERB DET NOUN DET NOUN",
    ),
    sentence(
        "Ann hat dem Jungen ein Buch gegeben",
        {6: {0: "A0", 3: "A2", 5: "A1"}},
        heads=[6, 6, 3, 6, 5, 6, -1],
        pos="PROPN AUX DET NOUN DET NOUN VERB",
    ),
    links("0-0 1-6 2-2 3-3 4-4 5-5"),
)
DECIDE = SentencePair(
    sentence(
        "his decision surprised us",
        {1: {0: "ARG0"}, 2: {1: "ARG0", 3: "ARG1"}},
        heads=[1, 2, -1, 2],
        pos="PRON NOUN VERB PRON",
    ),
    sentence(
        "dass er entschied überraschte uns",
        {2: {1: "A0"}, 3: {2: "A0", 4: "A1"}},
        heads=[2, 2, 3, -1, 3],
        pos="SCONJ PRON VERB VERB PRON",
    ),
    links("0-1 1-2 2-3 3-4"),
)
UNLINKED = SentencePair(sentence("it rains", {1: {}}), sentence("es schneit", {1: {}}), [])
