"""The predictor behind `allennlp predict`."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Any, Optional

from allennlp.common import JsonDict
from allennlp.predictors import Predictor
from more_itertools import chunked

from clar_allennlp.corpus import Sentence, write_corpus
from clar_allennlp.data.corpus_files import corpus_files, local_path
from clar_allennlp.data.reader import PolyglotReader
from clar_allennlp.files import CorpusError, StrPath, UserError, atomic_output, read_lines
from clar_allennlp.files.output import refuse_inputs
from clar_allennlp.inference.exports.first_use import quickest_engine
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.srl_bert import to_srl_bert
from clar_allennlp.inference.torch_engine import TorchEngine
from clar_allennlp.models.polyglot_srl import PolyglotSrl
from clar_allennlp.text.requests import Request, SentenceInput, make_request, read_requests

_Exchange = tuple[JsonDict, JsonDict]  # an input record and its answer

_JSON_METHODS = ("load_line", "predict_json", "predict_batch_json")  # that a subclass may override
_READ_AHEAD = 1_000  # lines of a file that such a subclass gets in one batch


@Predictor.register("polyglot_srl")
class PolyglotSrlPredictor(Predictor):
    """
    Labels JSON records with `sentence` or `words`, as docs/prediction.md describes them.

    # Parameters

    model, dataset_reader, frozen : As for any AllenNLP predictor.
    verbs_only, labels, ignore_trees : As for `Labeller`.
    language : The language of the records that name none.
    output_format : "frames", or "srl_bert" for the answers of that model of allennlp-models. Like
        that model, it then finds only verbs, and takes text to be English unless it is told.
    """

    def __init__(
        self,
        model: PolyglotSrl,
        dataset_reader: PolyglotReader,
        frozen: bool = True,
        verbs_only: bool = False,
        labels: Optional[str] = None,
        ignore_trees: bool = False,
        language: Optional[str] = None,
        output_format: str = "frames",
    ) -> None:
        super().__init__(model, dataset_reader, frozen)
        if output_format not in ("frames", "srl_bert"):
            raise UserError(f"`output_format` is 'frames' or 'srl_bert', not {output_format!r}")
        self._as_srl_bert = output_format == "srl_bert"
        engine = quickest_engine(TorchEngine(model, dataset_reader))
        self._labeller = Labeller(engine, verbs_only or self._as_srl_bert, labels, ignore_trees)
        fallback = "en" if self._as_srl_bert else None
        self._language = language or self._labeller.only_language or fallback
        self.own_files: list[StrPath | None] = []  # of the model; no output may replace them

    def predict(self, sentence: str | list[str], language: str | None = None) -> JsonDict:
        """Label one sentence, which is raw text or a list of words."""
        return self._label([sentence], language)[0]

    def predict_tokenized(
        self, tokenized_sentence: list[str], language: str | None = None
    ) -> JsonDict:
        """Label one sentence that is split into words already."""
        return self._label([{"words": tokenized_sentence}], language)[0]

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        """Label one record."""
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        """Label any number of records, in batches of similar length."""
        return self._label(inputs)

    def _label(
        self, sentences: Iterable[SentenceInput], language: str | None = None
    ) -> list[JsonDict]:
        requests = (make_request(sentence, language or self._language) for sentence in sentences)
        return [*map(self._to_json, self._labeller.stream(requests))]

    def _to_json(self, answer: Request) -> JsonDict:
        return to_srl_bert(answer.with_language()) if self._as_srl_bert else answer.to_json()

    def predict_file(
        self,
        input_file: str,
        output_file: StrPath | None,
        batch_size: int = 1,
        any_format: bool = False,
        show: Callable[[int, str, str], None] | None = None,
    ) -> None:
        """
        Do the work of `allennlp predict`. The output appears whole or not at all.

        # Parameters

        input_file : A path or a URL, or "-" for standard input.
        output_file : Where the answers go, one on each line.
        batch_size : How many lines of standard input are awaited before any is answered.
        any_format : Read whatever `clar label` reads, by default in the target language, and not
            only JSON Lines. This is what `--use-dataset-reader` asks for.
        show : It is given each sentence's index, its answer's line, and its input as JSON.
        """
        # A pipe is no file to `local_path`.
        path = (
            input_file if input_file == "-" or Path(input_file).exists() else local_path(input_file)
        )
        if not any_format and any(map(self._is_overridden, _JSON_METHODS)):
            answers = self._answers_of_subclass(path, batch_size)
        else:
            answers = self._answers(path, batch_size, any_format)
        with atomic_output(output_file or os.devnull, inputs=[path, *self.own_files]) as file:
            for index, (asked, answer) in enumerate(answers):
                line = self.dump_line(answer)
                file.write(line)
                if show is not None:
                    show(index, line, json.dumps(asked))

    def _answers(self, path: StrPath, batch_size: int, any_format: bool) -> Iterator[_Exchange]:
        if any_format:
            requests = read_requests(path, self._language or self._dataset_reader.target)
        else:
            requests = read_requests(path, self._language, "jsonl")
        requests, asked = tee(requests)
        batches = chunked(requests, batch_size) if path == "-" else [requests]
        answers = (answer for batch in batches for answer in self._labeller.stream(batch, path))
        for answer, request in zip(answers, asked, strict=True):
            yield request.to_json(), self._to_json(answer)

    def _is_overridden(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(PolyglotSrlPredictor, method)

    def _answers_of_subclass(self, path: StrPath, batch_size: int) -> Iterator[_Exchange]:
        """A subclass may read other lines or change the answers, so its methods see every line."""
        if not self._is_overridden("predict_json"):
            batch_size = batch_size if path == "-" else max(batch_size, _READ_AHEAD)
        elif not self._is_overridden("predict_batch_json"):
            batch_size = 1
        lines = (line for line in read_lines(path, as_written=True) if line[1].strip())
        for batch in chunked(lines, batch_size):
            yield from self._answer_lines(path, batch)

    def _answer_lines(self, path: StrPath, lines: list[tuple[int, str]]) -> list[_Exchange]:
        try:
            records = [self.load_line(line + "\n") for _, line in lines]
            if len(records) == 1:
                return [(records[0], self.predict_json(records[0]))]
            return list(zip(records, self.predict_batch_json(records), strict=True))
        except (UserError, json.JSONDecodeError) as error:
            if len(lines) == 1:
                raise CorpusError(path, lines[0][0], getattr(error, "msg", str(error))) from None
            # Halving the batch finds the line that is at fault.
            self._answer_lines(path, lines[: len(lines) // 2])
            self._answer_lines(path, lines[len(lines) // 2 :])
            raise

    def write_predictions(self, data_path: Any, output_file: StrPath) -> None:
        """
        Write the predictions of `allennlp evaluate` as JSON Lines that `clar score` can compare
        with the gold file. `data_path` is as for the dataset reader.
        """
        write_corpus(self._beside_gold(data_path), output_file, format="jsonl")

    def _beside_gold(self, data_path: Any) -> Iterator[Sentence]:
        for language, file in corpus_files(data_path, self._dataset_reader.target):
            # Sentences that nobody annotated are not evaluated, but keep their places in the file.
            is_whole = (file.skip_sentences, file.max_sentences) == (0, None)
            sentences = list(file.all_sentences()) if is_whole else file.read()
            requests = (
                Request(language, s, predicates_given=True) for s in sentences if s.annotated
            )
            answers = self._labeller.stream(requests, file.path)
            yield from (next(answers).with_language() if s.annotated else s for s in sentences)

    @staticmethod
    def refuse_as_output(data_path: Any, output_file: StrPath | None) -> None:
        """Raise UserError if the file is one of those that `data_path` names."""
        if output_file is not None:
            for _, file in corpus_files(data_path, default_language="any"):
                refuse_inputs(Path(output_file), [file.path, file.words])
