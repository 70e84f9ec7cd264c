"""
Importing this module adds this package's checks to `allennlp train`.

They apply to a run whose model, reader or callbacks have a part of this package. Any other run
trains as it always did.
"""

import json
import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from allennlp.commands import train as train_command
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.models import archival
from allennlp.training import GradientDescentTrainer
from allennlp.training import util as training_util

from clar_allennlp.clar.record import Record
from clar_allennlp.compat.devices import choose_device
from clar_allennlp.compat.own_archives import needs_this_package
from clar_allennlp.compat.recovery import ensure_callback
from clar_allennlp.compat.train_command import before_building_a_run, hide_deprecations
from clar_allennlp.compat.wrapping import wrap
from clar_allennlp.data.archive_guards import archive_files
from clar_allennlp.files import StrPath
from clar_allennlp.files.unpacking import (
    ARCHIVE_NAME,
    has_finished,
    is_from_first_release,
    recovery_command,
)
from clar_allennlp.models.polyglot_srl import PolyglotSrl
from clar_allennlp.training.data_record import record_data, refuse_changed_data
from clar_allennlp.training.migration import drop_self_training
from clar_allennlp.training.recovery import ExactRecovery

logger = logging.getLogger(__name__)

_OWN_CALLBACK = re.compile(r'"exact_recovery"|"type": "clar"')
_NAMED_DIFFERENCES = 5


def _is_own(params: Params) -> bool:
    config = json.dumps(params.as_dict(quiet=True), default=str)
    return needs_this_package(config.encode()) or bool(_OWN_CALLBACK.search(config))


def _check_before_recovering(
    train_model: Callable[..., Any],
    params: Params,
    serialization_dir: StrPath,
    recover: bool = False,
    force: bool = False,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Runs before AllenNLP writes anything into the run's folder."""
    run = Path(serialization_dir)
    if recover and not force and (run / "config.json").is_file() and _is_own(params):
        _refuse_another_config(params, run)
        refuse_changed_data(params.as_dict(quiet=True), run)
        if has_finished(run):
            logger.warning("The run in %s has finished, so there is nothing to recover.", run)
            if not (run / ARCHIVE_NAME).exists():
                extras = params.as_dict(quiet=True).get("include_in_archive")
                archival.archive_model(run, include_in_archive=extras)
            wanted = kwargs.get("return_model") is not False
            return archival.load_archive(run / ARCHIVE_NAME).model if wanted else None
    return train_model(params, serialization_dir, recover, force, *args, **kwargs)


def _refuse_another_config(params: Params, run: Path) -> None:
    given, stored = params.as_flat_dict(), Params.from_file(run / "config.json").as_flat_dict()
    absent = object()
    keys = sorted(k for k in given | stored if given.get(k, absent) != stored.get(k, absent))
    if keys:
        named = ", ".join(keys[:_NAMED_DIFFERENCES] + ["..."] * (len(keys) > _NAMED_DIFFERENCES))
        raise ConfigurationError(
            f"This config differs from the one that the run in {run} began with, in {named}. "
            "An upgrade of the Jsonnet library can cause that too. To go on with the run's own "
            f"config, use:\n  {recovery_command(run)}"
        )


def _record_data_in_a_new_folder(
    create: Callable[..., None], params: Params, serialization_dir: StrPath, *args: Any, **kw: Any
) -> None:
    create(params, serialization_dir, *args, **kw)
    run = Path(serialization_dir)
    if _is_own(params) and not (run / "vocabulary").exists():
        # Without its config, a folder that is not empty could be neither used nor recovered.
        params.to_file(run / "config.json")
        record_data(params.as_dict(quiet=True), run)


def _fit_to_this_release_and_machine(params: Params, run: Path) -> None:
    if not _is_own(params):
        return
    if is_from_first_release(run):
        drop_self_training(params.params, run)
    trainer = params.params.get("trainer")
    if isinstance(trainer, dict) and trainer.get("type") in (None, "gradient_descent"):
        # AllenNLP takes the first GPU that it can count, even one that this torch can't use.
        index = trainer.get("cuda_device")
        if index is None or (isinstance(index, int) and index >= 0):
            device = choose_device(None if index is None else f"cuda:{index}")
            trainer["cuda_device"] = int(device.partition(":")[2] or -1)


def _train_srl_recoverably(train: Callable[..., Any], trainer: GradientDescentTrainer) -> Any:
    """Goes by the model and not by the config, since those of version 0.1.0 lack the callback."""
    if isinstance(trainer.model, PolyglotSrl):
        ensure_callback(trainer, ExactRecovery)
        # AllenNLP only warns of this. Its last group holds the parameters that no pattern took.
        for number, group in enumerate(trainer.optimizer.param_groups[:-1], 1):
            if not group["params"]:
                cause = f"Entry {number} of `parameter_groups` matches no trained parameter."
                raise ConfigurationError(cause)
    return train(trainer)


def _drop_an_interrupts_archive(finish: Callable[..., None], loop: Any, metrics: Any) -> None:
    """Once the run counts as finished, an older archive would pass for its result."""
    if isinstance(loop.model, PolyglotSrl):
        Path(loop.serialization_dir, ARCHIVE_NAME).unlink(missing_ok=True)
    finish(loop, metrics)


def _keep_earlier_pairs(finish: Callable[..., None], loop: Any, metrics: Any) -> None:
    """A run from an archive keeps its other languages' pairs, which `clar project` needs."""
    start = loop.model.initializer if isinstance(loop.model, PolyglotSrl) else None
    if start is not None and (record := Record.read(loop.serialization_dir)):
        with archive_files(start.archive) as folder:
            earlier = Record.read(folder)
        if earlier is not None:
            record.add_earlier(earlier)
            record.write(loop.serialization_dir)
    finish(loop, metrics)


hide_deprecations()
wrap(train_command.TrainModel, "finish", _keep_earlier_pairs)
before_building_a_run(_fit_to_this_release_and_machine)
wrap(train_command, "train_model", _check_before_recovering)
wrap(training_util, "create_serialization_dir", _record_data_in_a_new_folder)
wrap(GradientDescentTrainer, "train", _train_srl_recoverably)
wrap(train_command.TrainModel, "finish", _drop_an_interrupts_archive)
