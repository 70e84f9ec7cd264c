"""Labels files and folders with one model. This is all that `clar label` does."""

import json
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from tqdm import tqdm

from clar_allennlp.corpus import Sentence, write_corpus
from clar_allennlp.corpus.faults import ErrorHandler
from clar_allennlp.files import CorpusError, StrPath, UserError, atomic_output
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.srl_bert import to_srl_bert
from clar_allennlp.labelling.destinations import Destination, plan_destinations
from clar_allennlp.reports.frames import format_for_terminal, write_frames_page
from clar_allennlp.text.requests import Request, read_requests

logger = logging.getLogger(__name__)


def label_files(
    archive: StrPath | Labeller,
    inputs: StrPath | Iterable[StrPath],
    output: StrPath = "-",
    *,
    language: str | None = None,
    input_format: str | None = None,
    output_format: str | None = None,
    encoding: str = "utf-8",
    find_predicates: bool = False,
    on_error: ErrorHandler | None = None,
    **load_options: Any,
) -> list[StrPath]:
    """
    Label text or corpus files of any size. Each output file appears whole or not at all.

    # Parameters

    archive : What `load` takes, or the labeller that it returned.
    inputs : Files, or folders of them; "-" is standard input.
    output : A file, or "-" for standard output, or a folder that gets one file for each input.
    language : The language of the sentences that name none.
    input_format : One of `text.requests.INPUT_FORMATS`. By default, a file's content tells it.
    output_format : One of `destinations.SUFFIXES`. By default, the output's extension tells it.
    encoding : The encoding of the inputs.
    find_predicates : Ignore the predicates that the input marks.
    on_error : If given, it is told of each bad sentence or file, and the rest is labelled.
    load_options : The options of `load`, if `archive` is not loaded yet.

    # Returns

    The outputs that were written.
    """
    # Mistakes in the paths show before the model is loaded.
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    destinations = plan_destinations(paths, output, output_format, encoding)
    for path in paths:
        if path != "-" and on_error is None:
            Path(path).stat()

    labeller = _open(archive, load_options, verbs_only=output_format == "srl_bert")
    if language is None and labeller.only_language and labeller.engine.default_labels:
        logger.warning("Text that names no language is taken to be %s.", labeller.only_language)
    language = language or labeller.only_language
    if language is not None:
        labeller.label_set(language)  # refuses a language that the model has no labels for

    def answers(path: StrPath) -> Iterator[Sentence]:
        requests = read_requests(path, language, input_format, encoding, on_error)
        if find_predicates:
            requests = map(_without_predicates, requests)
        for answer in labeller.stream(requests, path, on_error):
            progress.update()
            yield answer.with_language()

    def answers_as_far_as_they_go(path: StrPath) -> Iterator[Sentence]:
        with _reporting(path, on_error):
            yield from answers(path)

    written = []
    protected = [labeller.archive]
    # `None` hides the bar unless standard error is a terminal.
    with tqdm(unit=" sentences", disable=True if output == "-" else None) as progress:
        for destination in destinations:
            # What is printed can't be taken back, and the files after a bad one are still wanted.
            read = answers_as_far_as_they_go if output == "-" else answers
            with _reporting(destination.inputs[0], None if output == "-" else on_error):
                _write(chain.from_iterable(map(read, destination.inputs)), destination, protected)
                written.append(destination.path)
    return written


def _open(archive: StrPath | Labeller, options: dict[str, Any], verbs_only: bool) -> Labeller:
    if not isinstance(archive, Labeller):
        labeller = Labeller.load(archive, **options)
    elif options:
        raise TypeError(f"the labeller is loaded already: pass {', '.join(options)} to `load`")
    else:
        labeller = copy(archive)
    labeller.verbs_only |= verbs_only
    return labeller


def _without_predicates(request: Request) -> Request:
    return Request(request.language, replace(request.sentence, frames=[]))


@contextmanager
def _reporting(path: StrPath, on_error: ErrorHandler | None) -> Iterator[None]:
    """Hand a fault that stops the whole of one input to `on_error`, if there is one."""
    try:
        yield
    except (UserError, OSError) as error:
        if on_error is None:
            raise
        if isinstance(error, OSError):
            on_error(CorpusError(error.filename or path, None, error.strerror or str(error)))
        else:
            on_error(
                error if isinstance(error, CorpusError) else CorpusError(path, None, str(error))
            )


def _write(
    sentences: Iterable[Sentence], destination: Destination, protected: list[StrPath | None]
) -> None:
    path, output_format, sources = destination
    inputs = [*sources, *protected]
    visible = (sentence for sentence in sentences if sentence.words)
    if output_format == "html":
        write_frames_page(visible, path, inputs)
    elif output_format == "view":
        with atomic_output(path, inputs=inputs) as file:
            file.writelines(map(format_for_terminal, visible))
    elif output_format == "srl_bert":
        with atomic_output(path, inputs=inputs) as file:
            file.writelines(json.dumps(to_srl_bert(sentence)) + "\n" for sentence in sentences)
    else:
        name = "conll09" if output_format == "conll" else output_format
        write_corpus(sentences, path, format=name, inputs=inputs)
