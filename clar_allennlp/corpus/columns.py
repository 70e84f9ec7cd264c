"""The kinds of column that the tabular formats share, from cells to values and back."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from sys import intern

from clar_allennlp.corpus.blocks import Block, Column
from clar_allennlp.corpus.sentence import ROLE_JOINER, Argument, Frame
from clar_allennlp.corpus.trees import find_cycle
from clar_allennlp.files import UserError
from clar_allennlp.files.limits import MAX_PREDICATES, MAX_WORDS, over_limit

NO_LABEL = frozenset(("_", "-", ""))
# A word's ID to its position. The root's ID is 0.
POSITIONS = {str(position + 1): position for position in range(-1, MAX_WORDS)}


def read_words(block: Block) -> list[str]:
    forms = block.columns[1]
    if "" in forms:
        raise block.error("FORM is empty", forms.index(""))
    return list(map(intern, forms))


def read_strings(cells: Column) -> list[str] | None:
    """Interned, since a corpus held in memory repeats few values very often."""
    return None if cells.count("_") == len(cells) else list(map(intern, cells))


def read_heads(block: Block, index: int, name: str) -> list[int] | None:
    cells = block.columns[index]
    size = len(cells)
    if cells.count("_") == size:
        return None
    heads = [POSITIONS.get(cell, size) for cell in cells]
    if max(heads) >= size:
        word = heads.index(max(heads))
        cause = f"{name} is {cells[word][:40]!r}, but must be 0 or a word ID up to {size}"
        raise block.error(cause, word)
    if (looped := find_cycle(heads)) is not None:
        raise block.error(f"{name} has a cycle: word {looped + 1} is its own ancestor", looped)
    return heads


def read_predicates(block: Block, senses: Sequence[str], marks: Column | None) -> list[Frame]:
    """Frames without arguments, for the words with a sense (PRED) or a mark (FILLPRED)."""
    if marks and (unknown := set(marks) - NO_LABEL - {"Y"}):
        word = min(map(marks.index, unknown))
        raise block.error(f"FILLPRED is {marks[word][:40]!r}, but must be Y or _", word)
    frames = []
    for word, sense in enumerate(senses):
        if sense not in NO_LABEL:
            frames.append(Frame(word, intern(sense), marked=not marks or marks[word] == "Y"))
        elif marks and marks[word] == "Y":
            frames.append(Frame(word))
    if len(frames) > MAX_PREDICATES:
        raise block.error(over_limit(MAX_PREDICATES, "predicates"))
    return frames


def read_arguments(
    block: Block, frames: list[Frame], first: int, ignored: Collection[str] = ()
) -> None:
    """Fill `frames` from the APRED columns, which start at index `first`."""
    columns = block.columns[first:]
    # A predicate that is only marked usually has no column.
    owners = frames if len(columns) == len(frames) else [frame for frame in frames if frame.sense]
    if len(columns) != len(owners):
        fault = "missing" if len(columns) < len(owners) else "extra"
        raise block.error(
            f"{fault} APRED columns: the sentence has {len(columns)} for {len(owners)} "
            "predicate(s), and needs one for each"
        )
    for frame, cells in zip(owners, columns, strict=True):
        frame.arguments = [
            Argument(intern(role), head)
            for head, cell in enumerate(cells)
            if cell != "_"
            for role in cell.split(ROLE_JOINER)
            if role not in NO_LABEL and role not in ignored
        ]


def string_cells(values: Sequence[str] | None, size: int) -> Sequence[str]:
    return values or ["_"] * size


def head_cells(heads: Sequence[int] | None, size: int) -> Sequence[str]:
    return string_cells([str(head + 1) for head in heads or ()], size)


def sparse_cells(values: dict[int, str], size: int) -> list[str]:
    cells = ["_"] * size
    for word, value in values.items():
        cells[word] = value
    return cells


def argument_cells(arguments: Sequence[Argument], size: int) -> list[str]:
    roles = defaultdict(list)
    for argument in arguments:
        roles[argument.head].append(argument.role)
    return sparse_cells({head: ROLE_JOINER.join(names) for head, names in roles.items()}, size)


def format_rows(words: Sequence[str], columns: Sequence[Sequence[str]]) -> str:
    """A sentence's rows and the blank line after them. `columns` follow ID and FORM."""
    rows = []
    for number, cells in enumerate(zip(words, *columns, strict=True), 1):
        row = "\t".join(cells)
        if row.count("\t") != len(columns) or "\n" in row or "\r" in row or not cells[0].strip(" "):
            raise UserError(
                f"the word {cells[0]!r} is blank, or has a tab or a line break in a column; "
                "only .jsonl can hold that"
            )
        rows.append(f"{number}\t{row}\n")
    return "".join(rows) + "\n"
