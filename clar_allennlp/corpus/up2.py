"""UP 2.0's columns UP:PRED, UP:ARGHEADS and UP:ARGSPANS, which list a predicate's arguments."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from sys import intern

from clar_allennlp.corpus import columns
from clar_allennlp.corpus.blocks import Block, Column
from clar_allennlp.corpus.layouts import NO_LABEL
from clar_allennlp.corpus.sentence import Argument, Frame

_HEAD = re.compile(r"(.+):(\d+)")
_SPAN = re.compile(r"(.+):(\d+)-(\d+)")


def read_heads_and_spans(
    block: Block, frames: list[Frame], heads: Column, spans: Column | None
) -> None:
    """Fill `frames` from cells such as `A0:1|A1:3` in `heads` and `A0:1-1|A1:3-4` in `spans`."""
    predicates = {frame.predicate for frame in frames}
    for word, cell in enumerate(heads):
        if cell not in NO_LABEL and word not in predicates:
            raise block.error(f"the word has the arguments {cell[:40]!r}, but no PRED", word)
    for frame in frames:
        word = frame.predicate
        spans_of = defaultdict(list)
        for role, (first, last) in _read_items(block, word, spans, _SPAN, "A0:1-2"):
            spans_of[role].append((first, last))
        arguments = [
            Argument(role, head, _take_span(spans_of[role], head))
            for role, (head,) in _read_items(block, word, heads, _HEAD, "A0:2")
            if role not in columns.PREDICATE_ROLES
        ]
        frame.arguments = sorted(arguments, key=lambda argument: argument.head)


def _take_span(spans: list[tuple[int, int]], head: int) -> tuple[int, int] | None:
    """Of a repeated role's spans, take the one around the head, and else the first."""
    around = (index for index, (first, last) in enumerate(spans) if first <= head <= last)
    return spans.pop(next(around, 0)) if spans else None


def _read_items(
    block: Block, word: int, cells: Column | None, pattern: re.Pattern[str], example: str
) -> Iterator[tuple[str, list[int]]]:
    size = len(block.lines)
    for item in cells[word].split("|") if cells else ():
        if item in NO_LABEL:
            continue
        match = pattern.fullmatch(item)
        ids = match.groups()[1:] if match else ()
        positions = [columns.POSITIONS.get(word_id, -1) for word_id in ids]
        if not match or not 0 <= positions[0] <= positions[-1] < size:
            cause = f"expected an argument like {example} with word IDs up to {size}"
            raise block.error(f"{cause}, found {item[:40]!r}", word)
        yield intern(match[1]), positions


def frame_columns(frames: Sequence[Frame], size: int) -> list[list[str]]:
    """Return the three columns for a sentence of `size` words."""
    heads, spans = {}, {}
    for frame in frames:
        listed = [f"{argument.role}:{argument.head + 1}" for argument in frame.arguments]
        heads[frame.predicate] = "|".join(listed) or "_"
        listed = [f"{a.role}:{a.span[0] + 1}-{a.span[1] + 1}" for a in frame.arguments if a.span]
        spans[frame.predicate] = "|".join(listed) or "_"
    return [
        columns.sense_cells(frames, size),
        columns.sparse_cells(heads, size),
        columns.sparse_cells(spans, size),
    ]


def find_words(block: Block, trees: Iterator[Block]) -> Block:
    """
    Return the sentence of the UD file that a stand-off block annotates. That is the next of
    `trees` with the block's sent_id, so the UD file may have more sentences.
    """
    wanted = block.sentence_id
    for tree in trees:
        if wanted and tree.sentence_id and tree.sentence_id != wanted:
            continue
        if len(tree.lines) != len(block.lines):
            raise block.error(
                f"the sentence has {len(block.lines)} words, but {len(tree.lines)} at "
                f"{tree.path}:{tree.lines[0]}; is that the UD release that it was made from?"
            )
        return tree
    name = f"the sentence {wanted}" if wanted else "this sentence"
    raise block.error(f"the UD file lacks {name}, or has the sentences in another order")
