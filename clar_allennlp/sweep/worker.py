"""Trains one run and scores it. This takes over its process's logging, so it gets its own."""

from copy import deepcopy
from dataclasses import astuple
from typing import Any

import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.data import DatasetReader
from allennlp.training import Checkpointer
from more_itertools import map_reduce

from clar_allennlp.clar.record import Record
from clar_allennlp.compat.devices import choose_device
from clar_allennlp.corpus import Frame
from clar_allennlp.files import UserError
from clar_allennlp.files.fingerprints import fingerprint
from clar_allennlp.inference.archives import open_archive
from clar_allennlp.inference.beside_gold import beside_gold
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.torch_engine import TorchEngine
from clar_allennlp.scoring import Scorer
from clar_allennlp.sweep.plan import Evaluation, Run
from clar_allennlp.sweep.store import RunFolder, SentenceTallies

Answers = list[tuple[list[Frame], list[Frame]]]  # each sentence's gold and predicted frames


def complete(run: Run, folder: RunFolder) -> None:
    """Does whatever the folder still lacks."""
    model: Any = None
    if not folder.trained:
        params = Params(deepcopy(run.config))
        model = train_model(params, folder.path, force=True, file_friendly_logging=True)
        if fingerprint(run.config) != run.key:
            raise UserError("its data changed during the sweep")
        folder.mark_trained()
    wanted = [evaluation for evaluation in run.evaluations if not folder.has(evaluation)]
    if not wanted:
        return
    # The model in memory still has its feature cache, which a loaded one lacks.
    if model is None:
        model = open_archive(folder.path).model.to(choose_device(None))
    reader: Any = DatasetReader.from_params(Params(deepcopy(run.config["dataset_reader"])))

    answers: dict[tuple[str, str, bool], Answers] = {}
    for last_epoch, evaluations in sorted(map_reduce(wanted, lambda e: e.last_epoch).items()):
        if last_epoch and _load_last_epoch(model, folder):
            answers.clear()
        engine = TorchEngine(model.eval(), reader)
        for evaluation in evaluations:
            file = evaluation.language, evaluation.file_key, evaluation.ignore_trees
            if file not in answers:
                answers[file] = _label(engine, evaluation)
            folder.write(evaluation, _count(answers[file], _merge(evaluation, folder)))


def _load_last_epoch(model: torch.nn.Module, folder: RunFolder) -> bool:
    """Returns whether that changed any weight."""
    checkpoint = Checkpointer(folder.path).load_checkpoint()
    if checkpoint is None:
        raise UserError("`last_epoch` needs the last checkpoint, and the run's folder has none")
    # A moving average is what training without a dev set would end with.
    average = checkpoint.trainer_state.get("moving_average", {}).get("shadows", {})
    weights = {**checkpoint.model_state, **average}
    if all(torch.equal(weights[name], own.cpu()) for name, own in model.state_dict().items()):
        return False
    model.load_state_dict(weights)
    return True


def _label(engine: TorchEngine, evaluation: Evaluation) -> Answers:
    labeller = Labeller(engine, ignore_trees=evaluation.ignore_trees)
    answers = beside_gold(labeller, evaluation.language, evaluation.file)
    if fingerprint({"file": evaluation.file}) != evaluation.file_key:
        raise UserError(f"{evaluation.file['path']} changed during the sweep")
    return answers


def _merge(evaluation: Evaluation, folder: RunFolder) -> dict[str, str]:
    """With "pairs", target labels that share a source label become one (the paper's Table 10)."""
    if isinstance(evaluation.merge, dict):
        return evaluation.merge
    record = Record.read(folder.path)
    links = [] if record is None else record.links
    merge: dict[str, str] = {}
    names: dict[str, str] = {}  # a target's label, since a source's could clash with another
    for link in links:
        for pair in link["pairs"] if link["target"] == evaluation.language else []:
            if pair["target"] not in merge:  # the closest of its pairs comes first
                merge[pair["target"]] = names.setdefault(pair["source"], pair["target"])
    return merge


def _count(answers: Answers, merge: dict[str, str]) -> SentenceTallies:
    counts: SentenceTallies = {"semantic": [], "arguments": []}
    for gold, predicted in answers:
        scorer = Scorer(merge)
        scorer.add(gold, predicted)
        for metric, rows in counts.items():
            rows.append(astuple(getattr(scorer, metric)))
    return counts
