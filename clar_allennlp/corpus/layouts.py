"""The tabular layouts as lists of column names, and how to tell which one a sentence is in."""

import re
from functools import cache

from clar_allennlp.corpus.blocks import Block, Column

# The names of the columns. With PRED and no ARGHEADS, an APRED column for each predicate follows.
Layout = tuple[str, ...]

CONLLU: Layout = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
BLIND_CONLL2009: Layout = (
    *("ID", "FORM", "LEMMA", "PLEMMA", "POS", "PPOS", "FEAT", "PFEAT"),
    *("HEAD", "PHEAD", "DEPREL", "PDEPREL", "FILLPRED"),
)
CONLL2009: Layout = (*BLIND_CONLL2009, "PRED")
UP1_ENGLISH: Layout = (*CONLLU, "PRED")
UP1: Layout = (*CONLLU[:8], "FILLPRED", "PRED")
CONLLU_WITH_FILLPRED: Layout = (*CONLLU, "FILLPRED", "PRED")
UP2: Layout = ("ID", "PRED", "ARGHEADS", "ARGSPANS")
UP2_MERGED: Layout = (*CONLLU, *UP2[1:])

KNOWN_COLUMNS = frozenset((*CONLL2009, *UP2_MERGED))
NO_LABEL = frozenset(("_", "-", "", "*"))  # `*` is CoNLL-U Plus's

_APRED_NAME = re.compile(r"(.*:)?(APRED|ARGS$)", re.IGNORECASE)
_UP2_ARGUMENT = re.compile(r":\d+(-\d+)?(\||$)", re.MULTILINE)


def has_apred_columns(layout: Layout) -> bool:
    """Whether a column for each predicate follows the named ones."""
    return "PRED" in layout and "ARGHEADS" not in layout


def is_blank(cells: Column) -> bool:
    """Whether a column holds no label at all."""
    return NO_LABEL.issuperset(cells)


@cache
def declared_layout(names: tuple[str, ...]) -> Layout:
    """
    Turn the names in `# global.columns` into a layout. Known columns lose their prefix, so that
    `GOLD:PRED` is PRED. Of several that then have one name, one without a prefix or else the
    first is the known one, and the others keep their full names.
    """
    layout: list[str] = []
    for name in names:
        bare = name.rpartition(":")[2].upper()
        if "PRED" in layout and _APRED_NAME.match(name):
            break
        taken = bare in layout or (bare != name and bare in names)
        layout.append(bare if bare in KNOWN_COLUMNS and not taken else name)
    return tuple(layout)


class LayoutRecogniser:
    """
    Tells the layout of each sentence of one file. Sentences may differ, as where plain CoNLL-U
    follows annotated sentences, but earlier ones settle what a later one leaves open.
    """

    def __init__(self) -> None:
        self._last_with_roles: Layout | None = None

    def layout_of(self, block: Block) -> Layout:
        """Return the block's layout, or raise CorpusError if it has none that is read."""
        layout, width = declared_layout(block.declared), len(block.columns)
        # These two headers are often left standing when columns are joined to the file.
        if layout and layout not in (CONLLU, UP2):
            if layout[0] != "ID" or "FORM" not in layout:
                raise block.error("# global.columns must start with ID, and name FORM")
            return CONLLU if width == len(CONLLU) and layout[:width] == CONLLU else layout
        if width < len(CONLLU):
            raise block.error(
                f"{width} column(s), but CoNLL-U has {len(CONLLU)} "
                f"and CoNLL-2009 at least {len(BLIND_CONLL2009)}"
            )
        layout = self._from_cells(block)
        if "PRED" in layout or layout == BLIND_CONLL2009:
            self._last_with_roles = layout
        return layout

    def _from_cells(self, block: Block) -> Layout:
        cells, last = block.columns, self._last_with_roles
        if last in (CONLL2009, BLIND_CONLL2009):
            is_conll2009 = len(cells) > len(CONLLU) or not cells[6][0].isdecimal()
        elif last is None:
            _refuse_conll2008(block)
            is_conll2009 = _looks_like_conll2009(cells)
        else:
            is_conll2009 = False
        if is_conll2009:
            return CONLL2009 if len(cells) > len(BLIND_CONLL2009) else BLIND_CONLL2009
        if "Y" in cells[8] or (last == UP1 and not _has_deps_or_misc(cells)):
            return UP1
        if len(cells) == len(CONLLU):
            return CONLLU
        if len(cells) == len(UP1_ENGLISH):
            return UP1_ENGLISH
        if len(cells) <= len(UP2_MERGED) and _looks_like_up2(cells, last):
            return UP2_MERGED[: len(cells)]
        if "Y" in cells[10] or (is_blank(cells[10]) and last == CONLLU_WITH_FILLPRED):
            return CONLLU_WITH_FILLPRED
        return UP1_ENGLISH


def _has_deps_or_misc(cells: list[Column]) -> bool:
    return ":" in "".join(cells[8]) or "=" in "".join(cells[9])


def _looks_like_up2(cells: list[Column], last: Layout | None) -> bool:
    """Its lists of arguments show it. Without any, it stays the layout of the sentences before."""
    lists = cells[11] + cells[-1]
    if is_blank(lists):
        return last in (None, UP2_MERGED[: len(cells)]) and "Y" not in cells[10]
    return _UP2_ARGUMENT.search("\n".join(lists)) is not None


def _looks_like_conll2009(cells: list[Column]) -> bool:
    """Widths overlap, so go by where the heads are: column 7 in CoNLL-U, else 9 or 10."""
    ud_heads, *heads = (sum(map(str.isdecimal, cells[index])) for index in (6, 8, 9))
    if max(heads) != ud_heads:
        return max(heads) > ud_heads
    # Without a tree, the others show by a `Y`, a `V` or an `A0:1` where CoNLL-2009 has none.
    return len(cells) >= len(BLIND_CONLL2009) and not (
        "Y" in cells[8] + cells[10]
        or any("V" in cell.split("|") or _UP2_ARGUMENT.search(cell) for cell in cells[11])
    )


def _refuse_conll2008(block: Block) -> None:
    """It has HEAD where CoNLL-2009 has, but DEPREL and not PHEAD comes next."""
    if all(map(str.isdecimal, block.columns[6])):  # as in CoNLL-X, whose PHEAD and PDEPREL follow
        return
    heads, following = block.columns[8:10]
    if all(map(str.isdecimal, heads)) and all(cell[:1].isalpha() for cell in following):
        raise block.error(
            "this is CoNLL-2008, with HEAD in column 9 and DEPREL in 10; that format isn't read, "
            "so convert it to CoNLL-2009"
        )
