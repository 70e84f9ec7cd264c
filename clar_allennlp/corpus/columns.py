"""The kinds of column that the tabular layouts share, from cells to values and back."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import repeat
from sys import intern

from clar_allennlp.corpus.blocks import Block, Column
from clar_allennlp.corpus.layouts import NO_LABEL, is_blank
from clar_allennlp.corpus.sentence import ROLE_JOINER, Argument, Frame
from clar_allennlp.files import UserError
from clar_allennlp.files.limits import MAX_PREDICATES, MAX_WORDS, over_limit

# A word's ID to its position. The root's ID is 0.
POSITIONS = {str(position + 1): position for position in range(-1, MAX_WORDS)}
PREDICATE_ROLES = ("V", "C-V")  # in the proposition banks, they mark the predicate's own words


def read_words(block: Block, forms: Column) -> list[str]:
    """Read FORM, which no word may leave empty."""
    if "" in forms:
        raise block.error("FORM is empty", forms.index(""))
    return list(map(intern, forms))


def read_strings(cells: Column | None) -> list[str] | None:
    """Read a column of text, or return None if it is absent or all `_`."""
    if cells is None or cells.count("_") == len(cells):
        return None
    return list(map(intern, cells))  # a corpus held in memory repeats few values very often


def read_heads(block: Block, cells: Column | None, name: str) -> list[int] | None:
    """Read the column `name` of parents' IDs as positions, or None if it is absent or all `_`."""
    if cells is None or cells.count("_") == len(cells):
        return None
    size = len(cells)
    heads = list(map(POSITIONS.get, cells, repeat(size)))
    if max(heads) >= size:
        word = heads.index(max(heads))
        cause = f"{name} is {cells[word][:40]!r}, but must be 0 or a word ID up to {size}"
        raise block.error(cause, word)
    return heads


def read_predicates(block: Block, senses: Sequence[str], marks: Sequence[str] = ()) -> list[Frame]:
    """Make a frame without arguments for each word with a sense (PRED) or a mark (FILLPRED)."""
    if unknown := set(marks) - NO_LABEL - {"Y"}:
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
    block: Block, frames: list[Frame], columns: list[Column], ignored: Collection[str]
) -> None:
    """Fill `frames` from their APRED `columns`, leaving out the `ignored` roles."""
    # A predicate that is only marked usually has no column.
    owners = frames if len(columns) >= len(frames) else [frame for frame in frames if frame.sense]
    # Surplus columns without a label are padding.
    if len(columns) < len(owners) or not all(map(is_blank, columns[len(owners) :])):
        fault = "missing" if len(columns) < len(owners) else "extra"
        raise block.error(
            f"{fault} APRED columns: the sentence has {len(columns)} for {len(owners)} "
            "predicate(s), and needs one for each"
        )
    for frame, cells in zip(owners, columns, strict=False):
        frame.arguments = [
            Argument(intern(role), head)
            for head, cell in enumerate(cells)
            if cell != "_"
            for role in cell.split(ROLE_JOINER)
            if role not in NO_LABEL and role not in ignored
        ]


def string_cells(values: Sequence[str] | None, size: int) -> Sequence[str]:
    """Return a column of text for `size` words, with `_` where there is no value."""
    if not values:
        return ["_"] * size
    if len(values) != size:
        raise UserError(f"a column has {len(values)} values for {size} words")
    return [value or "_" for value in values] if "" in values else values


def head_ids(heads: Sequence[int] | None) -> list[str] | None:
    """Turn the positions of parents into their IDs."""
    return [str(head + 1) for head in heads] if heads else None


def sparse_cells(values: dict[int, str], size: int) -> list[str]:
    """Return a column with these values at their positions, and `_` elsewhere."""
    cells = ["_"] * size
    for word, value in values.items():
        cells[word] = value
    return cells


def sense_cells(frames: Iterable[Frame], size: int) -> list[str]:
    """Return the PRED column of a layout that has no FILLPRED, where every frame needs a sense."""
    senses = {frame.predicate: frame.sense or "" for frame in frames}
    if not all(senses.values()):
        raise UserError(
            "this format cannot hold a predicate without a sense; write .conllu, .conll09 or .jsonl"
        )
    return sparse_cells(senses, size)


def argument_cells(arguments: Iterable[Argument], size: int) -> list[str]:
    """Return one predicate's APRED column."""
    roles = defaultdict(list)
    for argument in arguments:
        roles[argument.head].append(argument.role)
    return sparse_cells({head: ROLE_JOINER.join(names) for head, names in roles.items()}, size)


def format_lines(comments: Iterable[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a sentence's comments, its rows, and the blank line after them."""
    lines = list(comments)
    for cells in rows:
        line = "\t".join(cells)
        if line.count("\t") >= len(cells) or not cells[1] or _is_unreadable(line):
            raise UserError(
                f"the word {cells[1]!r} is empty, or has a tab, a line break or a NUL in a column; "
                "only .jsonl can hold that"
            )
        lines.append(line)
    return "\n".join(lines) + "\n\n"


def _is_unreadable(line: str) -> bool:
    return "\n" in line or "\r" in line or "\0" in line
