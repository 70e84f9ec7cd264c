"""Writes what an alignment found. The files appear together, once all of them are whole."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from more_itertools import duplicates_everseen, take

from clar_allennlp.alignment.counts import Counts
from clar_allennlp.alignment.frame_pairs import AlignmentRecord
from clar_allennlp.alignment.links import format_links
from clar_allennlp.alignment.model import AlignmentModel
from clar_allennlp.alignment.model_file import model_lines
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.tables import LabelTable, lexicon_rows
from clar_allennlp.corpus.spreadsheets import write_rows
from clar_allennlp.files import StrPath, UserError, atomic_output
from clar_allennlp.reports.alignment_page import alignment_page, label_heat_map
from clar_allennlp.reports.figures import save_figure

_PICTURES = (".svg", ".png", ".pdf")
_SHOWN_PAIRS = 1_000  # more would only slow a browser down


class AlignmentFiles(ExitStack):
    """
    Opens the outputs of an alignment at once, so that a wrong path shows before the long work.

    They take their names when the `with` block ends well. Each is left out if its path is None.

    # Parameters

    inputs : `Sequence[StrPath]`
        The files that are read, which no output may replace.
    output : `StrPath | None`
        JSON Lines, with a record for each sentence pair.
    table : `StrPath | None`
        CSV, with how often each source role is aligned to each target role.
    heat_map : `StrPath | None`
        A picture of that table, in SVG, PNG or PDF by its extension.
    lexicon : `StrPath | None`
        CSV, with each two aligned lemmas.
    html : `StrPath | None`
        A page that shows the first sentence pairs with their links.
    save_model : `StrPath | None`
        The probabilities, for use on other text.
    save_links : `StrPath | None`
        The word links, so that a later run needs no encoder.
    """

    def __init__(
        self,
        inputs: Sequence[StrPath],
        output: StrPath | None,
        table: StrPath | None,
        heat_map: StrPath | None,
        lexicon: StrPath | None,
        html: StrPath | None,
        save_model: StrPath | None,
        save_links: StrPath | None,
    ) -> None:
        super().__init__()
        paths = filter(None, [output, table, heat_map, lexicon, html, save_model, save_links])
        for path in duplicates_everseen(paths, key=lambda path: Path(path).resolve()):
            raise UserError(f"{path} is named for two outputs")
        self._picture = Path(heat_map or "map.svg").suffix.lower()
        if self._picture not in _PICTURES:
            raise UserError(f"{heat_map}: a heat map ends in {', '.join(_PICTURES)}")
        with ExitStack() as opened:  # which drops the earlier files if a later one fails

            def start(path: StrPath | None, mode: str = "w") -> IO[Any] | None:
                if path is None:
                    return None
                file = opened.enter_context(atomic_output(path, mode, inputs))
                self._open_files.append(file)
                return file

            self._open_files: list[IO[Any]] = []
            self._output, self._table, self._lexicon = start(output), start(table), start(lexicon)
            self._heat_map, self._html = start(heat_map, "wb"), start(html)
            self._model, self._links = start(save_model), start(save_links)
            self.push(opened.pop_all())

    def add_records(self, lines: str) -> None:
        """Appends JSON lines to the main output."""
        if self._output:
            self._output.write(lines)

    def finish(
        self,
        pairs: Iterable[SentencePair],
        aligned: Iterable[tuple[SentencePair, AlignmentRecord]],
        counts: Counts,
        model: AlignmentModel | None,
        summary: dict[str, Any],
    ) -> None:
        """
        Writes all files but the main output.

        `pairs` are the sentence pairs, and `aligned` has them beside their records. Both take time
        to make, and are read only as far as some file needs them.
        """
        table = LabelTable.of(counts)
        if self._table:
            write_rows(self._table, table.rows())
        if self._lexicon:
            write_rows(self._lexicon, lexicon_rows(counts))
        if self._model and model is not None:
            self._model.writelines(model_lines(model))
        if self._links:
            self._links.writelines(format_links(pair.links or ()) for pair in pairs)
        if self._html:
            self._html.writelines(alignment_page(take(_SHOWN_PAIRS, aligned), table, summary))
        if self._heat_map:
            with label_heat_map(table) as axes:
                save_figure(axes, self._heat_map, self._picture[1:])
        for file in self._open_files:
            file.flush()  # a full disk shows here, before any of them takes its name
