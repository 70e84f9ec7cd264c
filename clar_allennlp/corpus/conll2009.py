"""
The CoNLL-2009 shared task's format (Hajič et al., 2009). Its columns are

    ID FORM LEMMA PLEMMA POS PPOS FEAT PFEAT HEAD PHEAD DEPREL PDEPREL FILLPRED PRED APRED...
"""

from copy import copy

from clar_allennlp.corpus import columns
from clar_allennlp.corpus.blocks import Block
from clar_allennlp.corpus.sentence import Sentence

BLIND_WIDTH = 13  # the blind test files end at FILLPRED


def parse_conll2009(block: Block) -> Sentence:
    cells = block.columns
    if len(cells) < BLIND_WIDTH:
        raise block.error(f"{len(cells)} columns, but CoNLL-2009 has at least {BLIND_WIDTH}")
    blind = len(cells) == BLIND_WIDTH
    senses = ("_",) * len(block.lines) if blind else cells[13]
    frames = columns.read_predicates(block, senses, marks=cells[12])
    columns.read_arguments(block, frames, first=14)
    only_marked = bool(frames) and not any(frame.sense or frame.arguments for frame in frames)
    heads = columns.read_heads(block, 8, "HEAD")
    # Many corpora repeat HEAD as PHEAD, and checking a tree is a tenth of the reading time.
    same = cells[9] == cells[8]
    return Sentence(
        words=columns.read_words(block),
        frames=frames,
        lemmas=columns.read_strings(cells[2]),
        predicted_lemmas=columns.read_strings(cells[3]),
        pos=columns.read_strings(cells[4]),
        predicted_pos=columns.read_strings(cells[5]),
        features=columns.read_strings(cells[6]),
        predicted_features=columns.read_strings(cells[7]),
        heads=heads,
        predicted_heads=copy(heads) if same else columns.read_heads(block, 9, "PHEAD"),
        relations=columns.read_strings(cells[10]),
        predicted_relations=columns.read_strings(cells[11]),
        annotated=not (blind or only_marked),
        line=block.lines[0],
        blind=blind,
    )


def format_conll2009(sentence: Sentence) -> str:
    size = len(sentence.words)
    frames = sorted(sentence.frames, key=lambda frame: frame.predicate)
    senses = {frame.predicate: frame.sense for frame in frames if frame.sense}
    marks = {frame.predicate: "Y" for frame in frames if frame.marked or not frame.sense}
    # The official scorer wants a column for each PRED only, so add others only to save arguments.
    if not any(frame.arguments for frame in frames if not frame.sense):
        frames = [frame for frame in frames if frame.sense]
    cells = [
        columns.string_cells(sentence.lemmas, size),
        columns.string_cells(sentence.predicted_lemmas, size),
        columns.string_cells(sentence.pos, size),
        columns.string_cells(sentence.predicted_pos, size),
        columns.string_cells(sentence.features, size),
        columns.string_cells(sentence.predicted_features, size),
        columns.head_cells(sentence.heads, size),
        columns.head_cells(sentence.predicted_heads, size),
        columns.string_cells(sentence.relations, size),
        columns.string_cells(sentence.predicted_relations, size),
        columns.sparse_cells(marks, size),
    ]
    if frames or sentence.annotated or not sentence.blind:
        cells.append(columns.sparse_cells(senses, size))
        cells.extend(columns.argument_cells(frame.arguments, size) for frame in frames)
    return columns.format_rows(sentence.words, cells)
