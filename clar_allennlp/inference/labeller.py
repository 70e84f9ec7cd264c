"""Labels any number of sentences with a trained archive."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from more_itertools import constrained_batches

from clar_allennlp.corpus import Sentence
from clar_allennlp.corpus.faults import ErrorHandler, report
from clar_allennlp.decoding.example import Example, Predicates
from clar_allennlp.decoding.label_set import LabelSet, choose_label_set
from clar_allennlp.files import CorpusError, StrPath, UserError
from clar_allennlp.inference.engine import Engine
from clar_allennlp.inference.portable_engine import PortableEngine
from clar_allennlp.text.requests import Request, SentenceInput, make_request

_WINDOW_WORDS = 20_000  # read ahead and sorted by length; this is what keeps memory flat


class Labeller:
    """
    Gives sentences their predicates, senses and roles. Make one with `Labeller.load`.

    # Parameters

    engine : Runs the trained model.
    verbs_only : Of the predicates that the model finds, keep only the verbs.
    labels : The label set to use for all text. By default, that of the text's own language.
    ignore_trees : Work from the words alone, even where the input has trees, tags and features.
    """

    def __init__(
        self,
        engine: Engine,
        verbs_only: bool = False,
        labels: str | None = None,
        ignore_trees: bool = False,
    ) -> None:
        self.engine = engine
        self.archive: StrPath | None = None  # what `load` opened
        self.verbs_only = verbs_only
        self.labels = labels
        self.ignore_trees = ignore_trees
        if labels is not None:
            self.label_set(labels)  # so that a wrong name shows at once

    @classmethod
    def load(
        cls,
        archive: StrPath,
        fast: bool = False,
        verbs_only: bool = False,
        cuda_device: int | None = None,
        *,
        device: str | None = None,
        labels: str | None = None,
        ignore_trees: bool = False,
    ) -> "Labeller":
        """
        Opens a trained model. `archive`, `fast` and `device` are as in `load_engine`, and the
        rest as in the constructor. `cuda_device` names the device as AllenNLP does, with -1 for
        the CPU. The labeller can be pickled, and then loads once in each process that uses it.
        """
        if cuda_device is not None:
            device = "cpu" if cuda_device < 0 else f"cuda:{cuda_device}"
        labeller = cls(PortableEngine.load(archive, device, fast), verbs_only, labels, ignore_trees)
        labeller.archive = archive
        return labeller

    @property
    def languages(self) -> list[str]:
        """The languages that the model was trained on, which name its label sets."""
        return sorted(self.engine.label_sets)

    @property
    def only_language(self) -> str | None:
        """The language of text that names none, if the model knows just one."""
        return self.languages[0] if len(self.languages) == 1 else None

    def label_set(self, language: str) -> LabelSet:
        """Returns the labels that text in a language gets, or raises UserError."""
        engine = self.engine
        return choose_label_set(engine.label_sets, language, self.labels, engine.default_labels)

    def label(
        self, sentences: Iterable[SentenceInput], language: str | None = None
    ) -> list[dict[str, Any]]:
        """
        Labels sentences, in batches of similar length.

        # Parameters

        sentences : Each is raw text, a list of words, a JSON record with `sentence` or `words`, or
            a `Sentence` from `read_corpus`. Predicates that it marks are kept, and no others found.
        language : The language of those that name none.

        # Returns

        One JSON record for each sentence, in order, as `write_corpus` takes them.
        """
        if isinstance(sentences, str | dict | Sentence):
            raise UserError("`sentences` is a list: write [sentence] for one")
        requests = (make_request(s, language or self.only_language) for s in sentences)
        return [answer.to_json() for answer in self.stream(requests)]

    def stream(
        self,
        requests: Iterable[Request],
        source: StrPath | None = None,
        on_error: ErrorHandler | None = None,
    ) -> Iterator[Request]:
        """
        Yields the requests in order, with their frames. Memory does not grow with their number.

        # Parameters

        requests : The sentences to label.
        source : The file that they come from, so that an error can name it and the line.
        on_error : With `source`, it is told of each sentence that the model can't label, such as
            one in an unknown language, which is then left out.
        """
        windows = constrained_batches(
            self._with_examples(requests, source, on_error),
            _WINDOW_WORDS,
            get_len=lambda pair: len(pair[0].sentence.words) + 1,
        )
        for window in windows:
            answers = iter(self.engine.label([example for _, example in window if example]))
            for request, example in window:
                yield replace(request, sentence=next(answers)) if example else request

    def _with_examples(
        self, requests: Iterable[Request], source: StrPath | None, on_error: ErrorHandler | None
    ) -> Iterator[tuple[Request, Example | None]]:
        for request in requests:
            try:
                example = self._example(request)
            except UserError as error:
                if source is None:
                    raise
                report(CorpusError(source, request.sentence.line, str(error)), on_error)
            else:
                yield request, example

    def _example(self, request: Request) -> Example | None:
        """Returns what the model sees of a request, or None if it has no words."""
        labels = self.label_set(request.language)
        if not request.sentence.words:
            return None
        if not request.predicates_given:
            labels.require_finder()
        found: Predicates = "verbs" if self.verbs_only else "all"
        return Example(
            request.language,
            labels.name,
            request.sentence,
            self.engine.rules.columns(request.sentence),
            predicates="given" if request.predicates_given else found,
            uses_tree=not self.ignore_trees,
        )
