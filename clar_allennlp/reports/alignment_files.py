"""Writes what an alignment found. The files appear together, once all of them are whole."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

from more_itertools import duplicates_everseen, flatten

from clar_allennlp.alignment.aligner import Aligned
from clar_allennlp.alignment.counts import Counts
from clar_allennlp.alignment.evaluation import Evaluation
from clar_allennlp.alignment.links import format_links
from clar_allennlp.alignment.model import AlignmentModel
from clar_allennlp.alignment.model_file import model_lines
from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.tables import LabelTable, lexicon_rows
from clar_allennlp.corpus.spreadsheets import write_rows
from clar_allennlp.corpus.tags import NOMINAL, VERBAL
from clar_allennlp.files import StrPath, UserError, atomic_output
from clar_allennlp.reports.alignment_page import alignment_page, label_heat_map
from clar_allennlp.reports.figures import save_figure

_PICTURES = (".svg", ".png", ".pdf")
_SHOWN_PAIRS = 1_000  # more would only slow a browser down


@dataclass
class AlignmentPaths:
    output: StrPath
    table: StrPath | None = None
    heat_map: StrPath | None = None
    lexicon: StrPath | None = None
    html: StrPath | None = None
    save_model: StrPath | None = None
    save_links: StrPath | None = None


class AlignmentFiles(ExitStack):
    """Opens the files at once, so that a wrong path shows before the long work."""

    def __init__(self, paths: AlignmentPaths, inputs: Iterable[StrPath | None]) -> None:
        super().__init__()
        named = {name: path for name, path in asdict(paths).items() if path is not None}
        for path in duplicates_everseen(named.values(), key=lambda path: Path(path).resolve()):
            raise UserError(f"{path} is named for two outputs")
        self._picture = Path(paths.heat_map or "map.svg").suffix.lower()
        if self._picture not in _PICTURES:
            raise UserError(f"{paths.heat_map}: a heat map ends in {', '.join(_PICTURES)}")
        self._files: dict[str, IO[Any]] = {}
        with ExitStack() as opened:
            for name, path in named.items():
                output = atomic_output(path, "wb" if name == "heat_map" else "w", list(inputs))
                self._files[name] = opened.enter_context(output)
            self.push(opened.pop_all())

    def write(
        self,
        chunks: Iterable[Iterable[SentencePair]],
        parts: Iterable[Aligned],
        model: AlignmentModel | None,
        evaluation: Evaluation | None,
        with_words: bool,
    ) -> dict[str, Any]:
        """Returns a summary. `chunks` are parsed again only as far as some output needs them."""
        files, counts, size = self._files, Counts(), 0
        pairs = flatten(chunks)
        shown = []
        for lines, own_counts in parts:
            counts.add(own_counts)
            for line in lines:
                size += 1
                showing = "html" in files and size <= _SHOWN_PAIRS
                if showing or evaluation or with_words or "save_links" in files:
                    pair, record = next(pairs), json.loads(line)
                    if showing:
                        shown.append((pair, record))
                    if evaluation:
                        evaluation.add(pair, record)
                    if "save_links" in files:
                        files["save_links"].write(format_links(pair.links or ()))
                    if with_words:
                        record["words"] = [pair.source.words, pair.target.words]
                        line = json.dumps(record, ensure_ascii=False) + "\n"
                files["output"].write(line)
        summary = _summary(size, counts, model, evaluation)
        self._write_totals(counts, model, shown, summary)
        for file in files.values():
            file.flush()  # a full disk shows here, before any of them takes its name
        return summary

    def _write_totals(
        self, counts: Counts, model: AlignmentModel | None, shown: list, summary: dict[str, Any]
    ) -> None:
        files, table = self._files, LabelTable.of(counts)
        if "table" in files:
            write_rows(files["table"], table.rows())
        if "lexicon" in files:
            write_rows(files["lexicon"], lexicon_rows(counts))
        if "save_model" in files and model is not None:
            files["save_model"].writelines(model_lines(model))
        if "html" in files:
            files["html"].writelines(alignment_page(shown, table, summary))
        if "heat_map" in files:
            with label_heat_map(table) as axes:
                save_figure(axes, files["heat_map"], self._picture[1:])


def _summary(
    size: int, counts: Counts, model: AlignmentModel | None, evaluation: Evaluation | None
) -> dict[str, Any]:
    always = [(source, target) for target in (VERBAL, NOMINAL) for source in (VERBAL, NOMINAL)]
    kinds = {"-".join(kind): counts.kinds[kind] for kind in [*always, *sorted(counts.kinds)]}
    summary: dict[str, Any] = {"sentences": size, "pairs": counts.kinds.total(), "kinds": kinds}
    if model is not None:
        summary.update(alpha=model.alpha, beta=model.beta)
    if evaluation is not None:
        summary["gold"] = evaluation.as_dict()
    return summary
