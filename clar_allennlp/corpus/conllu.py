"""Writes CoNLL-U, and the two layouts of the Universal Proposition Banks that extend it."""

from clar_allennlp.corpus import columns, misc_roles, up2
from clar_allennlp.corpus.blocks import COLUMNS_COMMENT
from clar_allennlp.corpus.conllu_table import ConlluTable, conllu_table, unknown_columns
from clar_allennlp.corpus.layouts import CONLLU, NO_LABEL, UP1_ENGLISH, UP2
from clar_allennlp.corpus.sentence import Argument, Sentence
from clar_allennlp.corpus.source_rows import is_word


def format_conllu(sentence: Sentence, number: int) -> str:
    """
    Return the lines of the file's `number`th sentence as valid CoNLL-U. Senses and roles go into
    MISC, or into Finnish PropBank's places where the sentence comes from a file that uses those.
    """
    table = conllu_table(sentence, number)
    source = sentence.source
    finnish = source is not None and source.finnish
    # There, a sentence that counted as annotated without a note does so again.
    understood = source is not None and source.finnish and source.implied
    empty = sentence.annotated and not sentence.frames and not understood
    note = _note(sentence, misc_roles.NO_PREDICATE if empty else "")
    misc_roles.write_frames(table.words, sentence.frames, finnish, note)
    if number == 1 and table.source and table.source.layout == CONLLU:
        table.comments[:0] = filter(_declares_ten_columns, table.source.comments)
    return table.format()


def _declares_ten_columns(comment: str) -> bool:
    match = COLUMNS_COMMENT.match(comment)
    return match is not None and tuple(match[1].split()) == CONLLU


def format_up1(sentence: Sentence, number: int) -> str:
    """Return the lines in UP 1.0's English layout, or in plain CoNLL-U if it is unannotated."""
    table = plain_table(sentence, number)
    if sentence.words and (sentence.annotated or sentence.frames):
        size = len(sentence.words)
        frames = sorted(sentence.frames, key=lambda frame: frame.predicate)
        cells = [columns.sense_cells(frames, size)]
        own_words = _predicate_words(table)
        for frame in frames:
            roles = own_words.get(frame.predicate) or [Argument("V", frame.predicate)]
            cells.append(columns.argument_cells([*roles, *frame.arguments], size))
        table.add_columns(cells)
    return table.format()


def _predicate_words(table: ConlluTable) -> dict[int, list[Argument]]:
    """The `V` and `C-V` cells of each predicate, in a source that has the same layout."""
    if table.source is None or table.source.layout != UP1_ENGLISH:
        return {}
    rows = [row[len(CONLLU) :] for row in table.source.rows if is_word(row)]
    predicates = [word for word, row in enumerate(rows) if row[0] not in NO_LABEL]
    return {
        predicate: [
            Argument(role, word)
            for word, row in enumerate(rows)
            for role in row[index].split("|")
            if role in columns.PREDICATE_ROLES
        ]
        for index, predicate in enumerate(predicates, 1)
    }


class ConllupFormatter:
    """
    Formats the sentences of one CoNLL-U Plus file: CoNLL-U's ten columns, any unknown columns
    that the first sentence's source has, and UP 2.0's three. The first line names them.
    """

    def __init__(self) -> None:
        self._kept: list[str] = []

    def __call__(self, sentence: Sentence, number: int) -> str:
        """Return the lines of the file's `number`th sentence."""
        if number == 1:
            self._kept = unknown_columns(sentence)
        table = conllu_table(sentence, number, self._kept)
        unannotated = not sentence.annotated and not sentence.frames
        note = _note(sentence, misc_roles.UNANNOTATED if unannotated else "")
        misc_roles.write_frames(table.words, [], note=note)
        table.add_columns(up2.frame_columns(sentence.frames, len(table.words)))
        if number == 1:
            names = [*CONLLU, *self._kept, *(f"UP:{name}" for name in UP2[1:])]
            table.comments.insert(0, f"# global.columns = {' '.join(names)}")
        return table.format()


def plain_table(sentence: Sentence, number: int) -> ConlluTable:
    """Lay a sentence out as CoNLL-U without any sense or role."""
    table = conllu_table(sentence, number)
    misc_roles.write_frames(table.words, [], note=_note(sentence, ""))
    return table


def _note(sentence: Sentence, usual: str) -> str:
    return usual if sentence.words else misc_roles.BLANK_LINE
