"""
Senses and roles inside CoNLL-U's ten columns, which keeps a file valid.

                                      a predicate's sense    an argument's roles
    this package's places             MISC SrlSense=go.01    MISC SrlRoles=2:A0,5:A1
    Finnish PropBank's places         MISC PBSENSE=mennä.1   DEPS 2:PBArg_0|5:PBArg_1

The number before a role is the ID of its predicate.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from sys import intern
from urllib.parse import quote, unquote

from clar_allennlp.corpus.blocks import Block, Column
from clar_allennlp.corpus.columns import read_predicates
from clar_allennlp.corpus.sentence import Argument, Frame

# Each stands in MISC of the first word, and says what the absence of predicates can't.
NO_PREDICATE = "Srl=NoPredicate"  # the sentence is annotated, and has none
UNANNOTATED = "Srl=Unannotated"  # its PRED column is empty because nobody looked
BLANK_LINE = "Srl=BlankLine"  # its one word stands in for a sentence without words

_SENSE, _ROLES, _FINNISH_SENSE = "SrlSense=", "SrlRoles=", "PBSENSE="
_FINNISH_ROLE = "PBArg"
_OWN_ITEMS = (_SENSE, _ROLES, _FINNISH_SENSE, NO_PREDICATE, UNANNOTATED, BLANK_LINE)
_RESERVED = re.compile(r"[%|,=\s]")
_DEPS, _MISC = 8, 9


def has_finnish_roles(deps: Column, misc: Column) -> bool:
    """Whether these columns hold a sense or a role in Finnish PropBank's places."""
    return _FINNISH_SENSE in "".join(misc) or f":{_FINNISH_ROLE}" in "".join(deps)


def read_frames(block: Block, deps: Column, misc: Column) -> list[Frame]:
    """Read the frames from either kind of place. Plain CoNLL-U has none."""
    if "Srl" not in "".join(misc) and not has_finnish_roles(deps, misc):
        return []
    senses, marks = ["_"] * len(misc), ["_"] * len(misc)
    for word, cell in enumerate(misc):
        if _SENSE not in cell and _FINNISH_SENSE not in cell:
            continue
        for item in cell.split("|"):
            if item.startswith((_SENSE, _FINNISH_SENSE)):
                senses[word], marks[word] = unquote(item.partition("=")[2]), "Y"
    frames = {str(frame.predicate + 1): frame for frame in read_predicates(block, senses, marks)}
    for word, edge, sense_key in _role_edges(deps, misc):
        predicate, _, role = edge.partition(":")
        if not role:
            raise block.error(f"expected a role like {_ROLES}2:A0, found {edge[:40]!r}", word)
        if predicate not in frames:
            cause = f"{role} belongs to word {predicate}, which has no {sense_key[:-1]}"
            raise block.error(cause, word)
        frames[predicate].arguments.append(Argument(intern(unquote(role)), word))
    return list(frames.values())


def _role_edges(deps: Column, misc: Column) -> Iterator[tuple[int, str, str]]:
    """Yield a word's position, one of its roles as `2:A0`, and the key of that place's senses."""
    for word, (edges, items) in enumerate(zip(deps, misc, strict=True)):
        if _FINNISH_ROLE in edges:
            for edge in filter(_is_finnish_role, edges.split("|")):
                yield word, edge, _FINNISH_SENSE
        if _ROLES in items:
            for item in _items(items):
                if item.startswith(_ROLES):
                    yield from ((word, edge, _SENSE) for edge in item[len(_ROLES) :].split(","))


def write_frames(
    rows: Sequence[list[str]], frames: Sequence[Frame], finnish: bool = False, note: str = ""
) -> None:
    """
    Replace whatever senses and roles the words' rows hold.

    # Parameters

    rows : The ten cells of each word. DEPS and MISC are changed in place.
    frames : The frames to write. Without any, the rows become plain CoNLL-U.
    finnish : Use Finnish PropBank's places. Only its own roles can be told from dependencies, so
        any other role still goes to MISC.
    note : One of the notes above for the first word, or nothing.
    """
    edges: list[list[str]] = [[] for _ in rows]
    roles: list[list[str]] = [[] for _ in rows]
    items: list[list[str]] = [[] for _ in rows]
    for frame in sorted(frames, key=lambda frame: frame.predicate):
        key = _FINNISH_SENSE if finnish else _SENSE
        items[frame.predicate].append(key + _escape(frame.sense or "_"))
        for argument in frame.arguments:
            place = edges if finnish and argument.role.startswith(_FINNISH_ROLE) else roles
            place[argument.head].append(f"{frame.predicate + 1}:{_escape(argument.role)}")
    if note:
        items[0].append(note)
    for row, own_edges, own_roles, own_items in zip(rows, edges, roles, items, strict=True):
        if own_roles:
            own_items.append(_ROLES + ",".join(own_roles))
        deps = _replace(row[_DEPS], own_edges, _is_finnish_role)
        if own_edges and deps != row[_DEPS]:  # CoNLL-U wants the edges in the order of their heads
            deps = "|".join(sorted(_items(deps), key=_head_of_edge))
        row[_DEPS] = deps
        row[_MISC] = _replace(row[_MISC], own_items, lambda item: item.startswith(_OWN_ITEMS))


def add_item(row: list[str], name: str, value: str) -> None:
    """Add an attribute to the row's MISC."""
    row[_MISC] = "|".join([*_items(row[_MISC]), f"{name}={_escape(value)}"])


def _replace(cell: str, new: list[str], is_replaced: Callable[[str], bool]) -> str:
    """A cell that has the new items already keeps their order, so that diffs stay small."""
    old = _items(cell)
    if sorted(filter(is_replaced, old)) == sorted(new):
        return cell
    return "|".join([*(item for item in old if not is_replaced(item)), *new]) or "_"


def _items(cell: str) -> list[str]:
    return [] if cell == "_" else cell.split("|")


def _is_finnish_role(edge: str) -> bool:
    return edge.partition(":")[2].startswith(_FINNISH_ROLE)


def _head_of_edge(edge: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", edge.partition(":")[0])]


def _escape(value: str) -> str:
    return _RESERVED.sub(lambda match: quote(match[0], safe=""), value)
