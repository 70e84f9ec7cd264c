"""UP 2.0, whose columns ID UP:PRED UP:ARGHEADS UP:ARGSPANS stand off from a UD file's words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from sys import intern

from clar_allennlp.corpus.blocks import Block
from clar_allennlp.corpus.columns import NO_LABEL, POSITIONS, read_predicates
from clar_allennlp.corpus.conllu import PREDICATE_ROLES, parse_conllu
from clar_allennlp.corpus.sentence import Argument, Sentence

WIDTH = 4
_HEAD = re.compile(r"(.+):(\d+)")
_SPAN = re.compile(r"(.+):(\d+)-(\d+)")


def parse_up2(blocks: Iterable[Block], trees: Iterator[Block]) -> Iterator[Sentence]:
    for block in blocks:
        if len(block.columns) != WIDTH:
            raise block.error(f"{len(block.columns)} columns, but UP 2.0 has {WIDTH}")
        sentence = parse_conllu(_find_tree(block, trees))
        sentence.frames = read_predicates(block, block.columns[1], marks=None)
        for frame in sentence.frames:
            frame.arguments = _read_arguments(block, frame.predicate)
        sentence.annotated = True
        sentence.line = block.lines[0]
        yield sentence


def _find_tree(block: Block, trees: Iterator[Block]) -> Block:
    """The next tree with the block's sent_id, so that the UD file may have more sentences."""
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


def _read_arguments(block: Block, predicate: int) -> list[Argument]:
    spans = defaultdict(list)
    for role, (start, end) in _read_items(block, predicate, 3, _SPAN, "A0:1-2"):
        spans[role].append((start, end))
    arguments = [
        Argument(role, head, spans[role].pop(0) if spans[role] else None)
        for role, (head,) in _read_items(block, predicate, 2, _HEAD, "A0:2")
        if role not in PREDICATE_ROLES
    ]
    return sorted(arguments, key=lambda argument: argument.head)


def _read_items(
    block: Block, word: int, column: int, pattern: re.Pattern[str], example: str
) -> Iterator[tuple[str, list[int]]]:
    size = len(block.lines)
    for item in block.columns[column][word].split("|"):
        if item in NO_LABEL:
            continue
        match = pattern.fullmatch(item)
        positions = [POSITIONS.get(name, -1) for name in match.groups()[1:]] if match else []
        if not match or not 0 <= positions[0] <= positions[-1] < size:
            cause = f"expected an argument like {example} with word IDs up to {size}"
            raise block.error(f"{cause}, found {item[:40]!r}", word)
        yield intern(match[1]), positions
