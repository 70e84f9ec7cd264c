"""
Writes the CoNLL-2009 shared task's format (Hajič et al., 2009). Its columns are

    ID FORM LEMMA PLEMMA POS PPOS FEAT PFEAT HEAD PHEAD DEPREL PDEPREL FILLPRED PRED APRED...
"""

from collections.abc import Sequence

from clar_allennlp.corpus import columns
from clar_allennlp.corpus.layouts import BLIND_CONLL2009, CONLL2009
from clar_allennlp.corpus.misc_roles import BLANK_LINE
from clar_allennlp.corpus.sentence import Sentence
from clar_allennlp.corpus.source_rows import source_rows


def format_conll2009(sentence: Sentence) -> str:
    """
    Return a sentence's lines and the blank line after them. The rows of a sentence that nobody
    annotated end at FILLPRED, since an empty PRED would say that it has no predicates.
    """
    if not sentence.words:
        sentence = Sentence(["_"], features=[BLANK_LINE], source=sentence.source)
    size = len(sentence.words)
    values = [
        sentence.lemmas,
        sentence.predicted_lemmas,
        sentence.pos,
        sentence.predicted_pos,
        sentence.features,
        sentence.predicted_features,
        *_tree_columns(sentence),
    ]
    cells = [columns.string_cells(column, size) for column in values] + _frame_columns(sentence)
    rows = zip(map(str, range(1, size + 1)), sentence.words, *cells, strict=True)
    return columns.format_lines(_comments(sentence), rows)


def _comments(sentence: Sentence) -> list[str]:
    """The format has none, and its tools stumble over them, so only a file's own come back."""
    if sentence.source is None or sentence.source.columns not in (CONLL2009, BLIND_CONLL2009):
        return []
    return [line for line in sentence.source.text.split("\n") if line.startswith("#")]


def _tree_columns(sentence: Sentence) -> list[Sequence[str] | None]:
    """HEAD, PHEAD, DEPREL and PDEPREL. A tree that has a cycle is written as it was read."""
    values = {
        "HEAD": columns.head_ids(sentence.heads),
        "PHEAD": columns.head_ids(sentence.predicted_heads),
        "DEPREL": sentence.relations,
        "PDEPREL": sentence.predicted_relations,
    }
    if sentence.source and sentence.source.cyclic and (source := source_rows(sentence)):
        return [own or source.column(name, name[1:]) for name, own in values.items()]
    return list(values.values())


def _frame_columns(sentence: Sentence) -> list[Sequence[str]]:
    """FILLPRED, and PRED and the APRED columns where the sentence has them."""
    size = len(sentence.words)
    frames = sorted(sentence.frames, key=lambda frame: frame.predicate)
    marks = {frame.predicate: "Y" for frame in frames if frame.marked or not frame.sense}
    cells: list[Sequence[str]] = [columns.sparse_cells(marks, size)]
    senses = {frame.predicate: frame.sense for frame in frames if frame.sense}
    # The official scorer wants a column for each PRED only, so add others only to save arguments.
    if not any(frame.arguments for frame in frames if not frame.sense):
        frames = [frame for frame in frames if frame.sense]
    had_pred = sentence.source is not None and sentence.source.columns == CONLL2009
    if frames or sentence.annotated or had_pred or (marks and not sentence.blind):
        cells.append(columns.sparse_cells(senses, size))
        cells.extend(columns.argument_cells(frame.arguments, size) for frame in frames)
    return cells
