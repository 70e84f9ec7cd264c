"""Turns one block of a tabular file into a sentence, going by the names of its columns."""

from copy import copy

from clar_allennlp.corpus import columns, misc_roles, up2
from clar_allennlp.corpus.blocks import Block, Column
from clar_allennlp.corpus.faults import warn_of_cycle
from clar_allennlp.corpus.layouts import NO_LABEL, Layout, has_apred_columns
from clar_allennlp.corpus.sentence import Frame, Sentence, SourceLines
from clar_allennlp.corpus.trees import find_cycle
from clar_allennlp.files.lines import UNDECODABLE, has_undecodable_bytes

NamedColumns = dict[str, Column]


def parse_block(block: Block, layout: Layout) -> Sentence:
    """
    Read a sentence in the given layout, or raise CorpusError.

    A sentence with no sign of annotation gets `source.implied`, and is left unannotated. Only its
    neighbours can tell whether it has no predicates or nobody looked: see `corpus.untouched`.
    """
    named = _name_columns(block, layout)
    source = SourceLines(layout, block.text)
    words = columns.read_words(block, named["FORM"])
    if words == ["_"] and misc_roles.BLANK_LINE in block.text:
        return Sentence([], annotated=False, line=block.lines[0], source=source)
    sentence = Sentence(words, annotated=False, line=block.lines[0], source=source)
    _read_word_columns(sentence, named)
    source.cyclic = _read_trees(sentence, block, named)
    blank = ("_",) * len(words)
    deps, misc = named.get("DEPS", blank), named.get("MISC", blank)
    if "PRED" in named or "FILLPRED" in named:
        sentence.frames = _read_frame_columns(block, named)
    else:
        sentence.frames = misc_roles.read_frames(block, deps, misc)
        source.finnish = bool(sentence.frames) and misc_roles.has_finnish_roles(deps, misc)
    if sentence.frames:
        sentence.annotated = any(frame.sense or frame.arguments for frame in sentence.frames)
        sentence.blind = "FILLPRED" in named and "PRED" not in named
    elif misc_roles.NO_PREDICATE in "".join(misc):
        sentence.annotated = True
    else:
        source.implied = misc_roles.UNANNOTATED not in misc[0]
    return sentence


def parse_stand_off(block: Block, layout: Layout) -> list[Frame]:
    """Read the frames of a block whose words are in another file, or raise CorpusError."""
    return _read_frame_columns(block, _name_columns(block, layout))


def _read_frame_columns(block: Block, named: NamedColumns) -> list[Frame]:
    """Read the frames from FILLPRED and PRED, and from the APRED columns or ARGHEADS."""
    senses = named.get("PRED", ("_",) * len(block.lines))
    frames = columns.read_predicates(block, senses, named.get("FILLPRED", ()))
    if "ARGHEADS" in named:
        up2.read_heads_and_spans(block, frames, named["ARGHEADS"], named.get("ARGSPANS"))
    else:
        ignored = () if "PLEMMA" in named else columns.PREDICATE_ROLES
        columns.read_arguments(block, frames, block.columns[len(named) :], ignored)
    return frames


def _name_columns(block: Block, layout: Layout) -> NamedColumns:
    if has_undecodable_bytes(block.text):
        in_rows = (w for w, row in enumerate(block.rows) if has_undecodable_bytes("".join(row)))
        raise block.error(UNDECODABLE, next(in_rows, 0))
    width, open_ended = len(block.columns), has_apred_columns(layout)
    if max(map(len, block.rows)) > width:
        padded = all(NO_LABEL.issuperset(row[width:]) for row in block.rows)
        if not (open_ended and padded) and (error := block.uneven_rows()):
            raise error
    if width < len(layout) or (width > len(layout) and not open_ended):
        raise block.error(f"{width} columns, but expected {len(layout)}: {' '.join(layout)}")
    if "ARGHEADS" in layout and "PRED" not in layout:
        raise block.error("# global.columns names ARGHEADS, but no PRED")
    return dict(zip(layout, block.columns, strict=False))


def _read_strings(
    gold_cells: Column | None, predicted_cells: Column | None
) -> tuple[list[str] | None, list[str] | None]:
    """Read a gold column and its predicted one, which copies the gold where the file has none."""
    gold = columns.read_strings(gold_cells)
    if predicted_cells is None or predicted_cells == gold_cells:
        return gold, gold and gold.copy()
    return gold, columns.read_strings(predicted_cells)


def _read_word_columns(sentence: Sentence, named: NamedColumns) -> None:
    get = named.get
    sentence.lemmas, sentence.predicted_lemmas = _read_strings(get("LEMMA"), get("PLEMMA"))
    sentence.pos, sentence.predicted_pos = _read_strings(get("UPOS") or get("POS"), get("PPOS"))
    features = get("FEATS") or get("FEAT")
    sentence.features, sentence.predicted_features = _read_strings(features, get("PFEAT"))
    sentence.relations, sentence.predicted_relations = _read_strings(get("DEPREL"), get("PDEPREL"))


def _read_trees(sentence: Sentence, block: Block, named: NamedColumns) -> bool:
    """Read HEAD and PHEAD, and return whether a tree had to be left out for its cycle."""
    gold, predicted = named.get("HEAD"), named.get("PHEAD", named.get("HEAD"))
    sentence.heads, gold_loops = _read_tree(block, gold, "HEAD")
    if predicted == gold:  # as in many corpora, and checking a tree is a tenth of the reading time
        sentence.predicted_heads, predicted_loops = copy(sentence.heads), gold_loops
    else:
        sentence.predicted_heads, predicted_loops = _read_tree(block, predicted, "PHEAD")
    if gold and gold[0] == "_" and sentence.relations and sentence.relations[0].isdecimal():
        raise block.error("HEAD is empty and DEPREL is a number; look for a tab inside a cell")
    if gold_loops:
        sentence.relations = None
    if predicted_loops:
        sentence.predicted_relations = None
    return gold_loops or predicted_loops


def _read_tree(block: Block, cells: Column | None, name: str) -> tuple[list[int] | None, bool]:
    heads = columns.read_heads(block, cells, name)
    if heads is None or (looped := find_cycle(heads)) is None:
        return heads, False
    cause = f"{name} has a cycle: word {looped + 1} is its own ancestor"
    warn_of_cycle(block.path, block.lines[looped], cause)
    return None, True
