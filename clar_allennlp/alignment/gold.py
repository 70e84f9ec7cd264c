"""Scores an alignment against a gold one."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

from more_itertools import chunked, flatten, spy

from clar_allennlp.alignment.frame_pairs import AlignmentRecord
from clar_allennlp.alignment.links import LinkFile, LinkLine, Links
from clar_allennlp.alignment.pair import Link, SentencePair
from clar_allennlp.alignment.settings import Settings
from clar_allennlp.alignment.spool import Spool
from clar_allennlp.corpus.jsonl import parse_json_lines
from clar_allennlp.corpus.tags import VERBAL, predicate_kind
from clar_allennlp.files import CorpusError, StrPath, UserError, read_lines
from clar_allennlp.scoring import Tally

_LINES_TO_RECOGNISE = 50


class WordLinkScore:
    """
    Accumulates the alignment error rate of Och and Ney (2003) over sentence pairs.

    With found links A, sure gold links S, and sure or possible ones P, the rate is
    1 - (|A ∩ S| + |A ∩ P|) / (|A| + |S|).
    """

    def __init__(self) -> None:
        self._hits = self._total = 0

    def add(self, gold: Links, links: Iterable[Link]) -> None:
        """Counts the `links` that were found for one sentence pair."""
        own, sure = set(links), set(gold.sure)
        self._hits += len(own & sure) + len(own & sure.union(gold.possible))
        self._total += len(own) + len(sure)

    @property
    def error_rate(self) -> float | None:
        """The rate from 0 to 1, or None while there are no links."""
        return 1 - self._hits / self._total if self._total else None


class GoldAlignment:
    """
    Reads a gold file at once, so that its faults show early, and scores records against it.

    # Parameters

    path : `StrPath`
        JSON Lines in the output's shape, or word links. Of those, the ones between two predicates
        are the gold pairs, and a possible link is neither right nor wrong.
    size : `int`
        The number of sentence pairs that the file must have.
    settings : `Settings`
        Those of the alignment, which say what predicates take part.
    base : `int | None`
        The position of a sentence's first word in a file of links, if the user gave it.
    encoding : `str`
        The file's text encoding.
    """

    def __init__(
        self, path: StrPath, size: int, settings: Settings, base: int | None, encoding: str
    ) -> None:
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self.words = WordLinkScore()
        self._path, self._settings = path, settings
        start, lines = spy(read_lines(path, encoding), _LINES_TO_RECOGNISE)
        gold: Iterable[Any]
        if any(line.lstrip().startswith("{") for _, line in start):
            records = Spool(chunked(parse_json_lines(path, lines, _items), 1_000))
            if (found := sum(map(len, records))) != size:
                raise CorpusError(
                    path, None, f"it has {found:,} line(s) for {size:,} sentence pair(s)"
                )
            gold = flatten(records)
        else:
            gold = LinkFile(path, lines, size, base, "--gold-base")
        self._next_gold = partial(next, iter(gold))

    def add(self, pair: SentencePair, record: AlignmentRecord) -> None:
        """Scores the next sentence pair, whose alignment is `record`."""
        gold, own = self._next_gold(), _items(record)
        sizes = len(pair.source.words), len(pair.target.words)
        if isinstance(gold, LinkLine):
            links = gold.parse(*sizes)
            self.words.add(links, pair.links or ())
            sources, targets = ({f.predicate for f in self._settings.frames(s)} for s in pair[:2])
            sure = {(i, j) for i, j in links.sure if i in sources and j in targets}
            own["predicates"] -= set(links.possible) - sure
            items = {"predicates": sure}
        else:
            number, items = gold
            for *_, i, j in flatten(items.values()):
                if not (0 <= i < sizes[0] and 0 <= j < sizes[1]):
                    cause = f"{i} and {j} are not 0-based positions in sentences of "
                    raise CorpusError(self._path, number, f"{cause}{sizes[0]} and {sizes[1]} words")
            if self._settings.verbs_only:
                items = {
                    name: {i for i in every if _are_verbs(pair, i)} for name, every in items.items()
                }
        for name, wanted in items.items():
            self.tallies[name] += Tally.of(wanted, own[name])

    def as_dict(self) -> dict[str, Any]:
        """Gives the scores so far, as under `gold` in the summary of `clar align --json`."""
        scores: dict[str, Any] = {
            name: tally.as_dict()
            for name, tally in self.tallies.items()
            if tally.gold or name == "predicates"
        }
        if self.words.error_rate is not None:
            scores["word_error_rate"] = self.words.error_rate
        return scores


def _are_verbs(pair: SentencePair, item: tuple[int, ...]) -> bool:
    return predicate_kind(pair.source, item[0]) == predicate_kind(pair.target, item[1]) == VERBAL


def _items(record: Any) -> dict[str, set[Any]]:
    """
    Lists what is scored in a record: two positions for a predicate pair, and those with two more
    for an argument pair. The predicate words are no argument pair, since every pair could claim it.
    """
    items: dict[str, set[Any]] = {"predicates": set(), "arguments": set()}
    try:
        for pair in record["pairs"]:
            predicates = pair["source"], pair["target"]
            items["predicates"].add(predicates)
            for argument in pair.get("arguments") or []:
                if (heads := (argument["source"], argument["target"])) != predicates:
                    items["arguments"].add(predicates + heads)
        well_formed = all(type(n) is int for own in items.values() for item in own for n in item)
    except (KeyError, TypeError):
        well_formed = False
    if not well_formed:
        raise UserError('expected {"pairs": [{"source": 0, "target": 1, "arguments": [...]}]}')
    return items
