"""
Lets a predictor or a model do the file handling of `allennlp predict` and `allennlp evaluate`.

Those commands empty their output before they read a line, and know no line numbers. Only a
predictor with the method `predict_file` is treated differently, and a model whose default
predictor has `write_predictions`.
"""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from allennlp.commands import predict
from allennlp.evaluation import SimpleEvaluator
from allennlp.predictors import Predictor

from clar_allennlp.compat.errors import UserError


@functools.cache
def hand_over_files() -> None:
    """Patch both commands. A second call does nothing."""
    _patch_predict()
    _patch_evaluate()


@contextmanager
def _without_traceback(command: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise SystemExit(f"allennlp {command}: error: {error}") from None


def _patch_predict() -> None:
    manager, get_predictor = predict._PredictManager, predict._get_predictor
    construct, run = manager.__init__, manager.run

    @functools.wraps(get_predictor)
    def remembering_the_archive(args: Any) -> Any:
        predictor = get_predictor(args)
        if hasattr(predictor, "predict_file"):
            predictor.own_files = [args.archive_file, args.weights_file]
        return predictor

    @functools.wraps(construct)
    def without_opening(
        self: Any, predictor: Any, input_file: str, output_file: Any, *args: Any, **kwargs: Any
    ) -> None:
        self._output_path = output_file
        opened = None if hasattr(predictor, "predict_file") else output_file
        construct(self, predictor, input_file, opened, *args, **kwargs)

    @functools.wraps(run)
    def through_the_predictor(self: Any) -> None:
        if not hasattr(self._predictor, "predict_file"):
            run(self)
            return
        with _without_traceback("predict"):
            self._predictor.predict_file(
                self._input_file,
                self._output_path,
                batch_size=self._batch_size,
                any_format=self._dataset_reader is not None,
                show=self._maybe_print_to_console_and_file if self._print_to_console else None,
            )

    predict._get_predictor = remembering_the_archive
    manager.__init__, manager.run = without_opening, through_the_predictor


def _patch_evaluate() -> None:
    evaluate = SimpleEvaluator.__call__

    @functools.wraps(evaluate)
    def in_input_order(
        self: Any,
        model: Any,
        data_loader: Any,
        batch_weight_key: str | None = None,
        metrics_output_file: Any = None,
        predictions_output_file: Any = None,
    ) -> Any:
        run = functools.partial(evaluate, self, model, data_loader, batch_weight_key)
        name = getattr(model, "default_predictor", None)
        kind = Predictor.by_name(name) if name in Predictor.list_available() else None
        if not (hasattr(kind, "write_predictions") and hasattr(data_loader, "data_path")):
            return run(metrics_output_file, predictions_output_file)
        assert kind is not None
        predictor = kind(model, data_loader.reader)
        with _without_traceback("evaluate"):
            predictor.refuse_as_output(data_loader.data_path, metrics_output_file)
            predictor.refuse_as_output(data_loader.data_path, predictions_output_file)
            metrics = run(metrics_output_file)
            if predictions_output_file is not None:
                predictor.write_predictions(data_loader.data_path, predictions_output_file)
        return metrics

    SimpleEvaluator.__call__ = in_input_order
