"""
Lets a predictor do the file handling of `allennlp predict` and `allennlp evaluate`.

Those commands empty their output before they read a line, and know no line numbers. Only a
predictor with the method `predict_file` is treated differently, and a model whose default
predictor has `write_predictions`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from allennlp.commands import predict
from allennlp.evaluation import SimpleEvaluator
from allennlp.predictors import Predictor

from clar_allennlp.compat.errors import UserError
from clar_allennlp.compat.wrapping import wrap


@cache
def hand_over_files() -> None:
    """Patches both commands. A second call does nothing."""
    wrap(predict, "_get_predictor", _remember_the_archive)
    wrap(predict._PredictManager, "__init__", _leave_the_output_closed)
    wrap(predict._PredictManager, "run", _predict_file)
    wrap(SimpleEvaluator, "__call__", _evaluate_and_write_predictions)


def _remember_the_archive(get_predictor: Callable[..., Any], args: Any) -> Any:
    predictor = get_predictor(args)
    if hasattr(predictor, "predict_file"):
        predictor.own_files = [args.archive_file, args.weights_file]
    return predictor


def _leave_the_output_closed(
    construct: Callable[..., None],
    manager: Any,
    predictor: Any,
    input_file: str,
    output_file: str | None,
    *args: Any,
    **kwargs: Any,
) -> None:
    if hasattr(predictor, "predict_file"):
        manager._output_path, output_file = output_file, None
    construct(manager, predictor, input_file, output_file, *args, **kwargs)


def _predict_file(run: Callable[[Any], None], manager: Any) -> None:
    if not hasattr(manager._predictor, "predict_file"):
        run(manager)
        return
    with _without_traceback("predict"):
        manager._predictor.predict_file(
            manager._input_file,
            manager._output_path,
            batch_size=manager._batch_size,
            any_format=manager._dataset_reader is not None,
            show=manager._maybe_print_to_console_and_file if manager._print_to_console else None,
        )


def _evaluate_and_write_predictions(
    evaluate: Callable[..., Any],
    evaluator: Any,
    model: Any,
    data_loader: Any,
    batch_weight_key: str | None = None,
    metrics_output_file: Any = None,
    predictions_output_file: Any = None,
) -> Any:
    arguments = evaluator, model, data_loader, batch_weight_key, metrics_output_file
    name = getattr(model, "default_predictor", None)
    kind: Any = Predictor.by_name(name) if name in Predictor.list_available() else None
    if not (hasattr(kind, "write_predictions") and hasattr(data_loader, "data_path")):
        return evaluate(*arguments, predictions_output_file)
    with _without_traceback("evaluate"):
        for output in (metrics_output_file, predictions_output_file):
            kind.refuse_as_output(data_loader.data_path, output)
        metrics = evaluate(*arguments)
        if predictions_output_file is not None:
            predictor = kind(model, data_loader.reader)
            predictor.write_predictions(data_loader.data_path, predictions_output_file)
    return metrics


@contextmanager
def _without_traceback(command: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise SystemExit(f"allennlp {command}: error: {error}") from None
