"""
CoNLL-U, and the proposition banks that extend it. All start with these eight columns:

    ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL
"""

from collections.abc import Iterator
from copy import copy
from sys import intern

from clar_allennlp.corpus import columns
from clar_allennlp.corpus.blocks import Block
from clar_allennlp.corpus.sentence import COLUMNS, Argument, Frame, Sentence
from clar_allennlp.files import UserError

WIDTH = 10
PREDICATE_ROLES = ("V", "C-V")  # they mark the predicate's own words
FINNISH_SENSE = "PBSENSE="
FINNISH_ROLE = ":PBArg"


def parse_conllu(block: Block) -> Sentence:
    """Plain CoNLL-U: DEPS and MISC follow, and nobody looked for roles."""
    if len(block.columns) > WIDTH:
        raise block.error(f"{len(block.columns)} columns, but CoNLL-U has {WIDTH}")
    return _parse_syntax(block)


def parse_up_english(block: Block) -> Sentence:
    """UP 1.0 English: DEPS, MISC, PRED, APRED... The last are absent from `no-up` sentences."""
    sentence = _parse_syntax(block)
    if len(block.columns) > WIDTH:
        sentence.frames = columns.read_predicates(block, block.columns[10], marks=None)
        columns.read_arguments(block, sentence.frames, first=11, ignored=PREDICATE_ROLES)
        sentence.annotated = True
    return sentence


def parse_up1(block: Block) -> Sentence:
    """UP 1.0 in the other languages: FILLPRED, PRED, APRED..."""
    sentence = _parse_syntax(block)
    sentence.frames = columns.read_predicates(block, block.columns[9], marks=block.columns[8])
    columns.read_arguments(block, sentence.frames, first=10, ignored=PREDICATE_ROLES)
    sentence.annotated = True
    return sentence


def parse_finnish(block: Block) -> Sentence:
    """Finnish PropBank: `3:PBArg_1` in DEPS, and `PBSENSE=alkaa.1` in MISC."""
    sentence = parse_conllu(block)
    senses = [cell.partition(FINNISH_SENSE)[2].partition("|")[0] for cell in block.columns[9]]
    sentence.frames = columns.read_predicates(block, senses, marks=None)
    frames = {str(frame.predicate + 1): frame for frame in sentence.frames}
    for head, predicate, role in _finnish_roles(block):
        if predicate not in frames:
            raise block.error(f"{role} belongs to word {predicate}, which has no PBSENSE", head)
        frames[predicate].arguments.append(Argument(intern(role), head))
    sentence.annotated = True
    return sentence


def _finnish_roles(block: Block) -> Iterator[tuple[int, str, str]]:
    for head, cell in enumerate(block.columns[8]):
        for edge in cell.split("|"):
            if FINNISH_ROLE in edge:
                predicate, _, role = edge.partition(":")
                yield head, predicate, role


def _parse_syntax(block: Block) -> Sentence:
    cells = block.columns
    if len(cells) < WIDTH:
        raise block.error(
            f"{len(cells)} column(s), but CoNLL-U has {WIDTH} and CoNLL-2009 at least 13"
        )
    sentence = Sentence(
        words=columns.read_words(block),
        lemmas=columns.read_strings(cells[2]),
        pos=columns.read_strings(cells[3]),
        features=columns.read_strings(cells[5]),
        heads=columns.read_heads(block, 6, "HEAD"),
        relations=columns.read_strings(cells[7]),
        annotated=False,
        line=block.lines[0],
    )
    for name in COLUMNS:
        setattr(sentence, f"predicted_{name}", copy(getattr(sentence, name)))
    return sentence


def format_conllu(sentence: Sentence) -> str:
    """The UP 1.0 English layout, with the predicted columns only where gold ones are absent."""
    size = len(sentence.words)
    empty = columns.string_cells(None, size)
    cells = [
        columns.string_cells(sentence.lemmas or sentence.predicted_lemmas, size),
        columns.string_cells(sentence.pos or sentence.predicted_pos, size),
        empty,
        columns.string_cells(sentence.features or sentence.predicted_features, size),
        columns.head_cells(sentence.heads or sentence.predicted_heads, size),
        columns.string_cells(sentence.relations or sentence.predicted_relations, size),
        empty,
        empty,
    ]
    if sentence.annotated or sentence.frames:
        frames = sorted(sentence.frames, key=lambda frame: frame.predicate)
        cells.append(columns.sparse_cells({f.predicate: _sense(f) for f in frames}, size))
        for frame in frames:
            roles = [Argument("V", frame.predicate), *frame.arguments]
            cells.append(columns.argument_cells(roles, size))
    return columns.format_rows(sentence.words, cells)


def _sense(frame: Frame) -> str:
    if not frame.sense:
        raise UserError(".conllu cannot hold a predicate without a sense; write .conll09 or .jsonl")
    return frame.sense
