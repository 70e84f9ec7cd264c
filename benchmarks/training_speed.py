"""
What CLAR adds to a training step, and what the feature cache saves in a later epoch.

    python benchmarks/training_speed.py

The trainers take turns an epoch at a time, on the same batches.
"""

import json
import tempfile

import _jsonnet
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import prepare_environment
from common import seconds, spread

import clar_allennlp.plugin  # noqa: F401

STEPS = 20  # the optimizer of `clar` has a slow step in every 20
CONFIG = """
local clar = import '../training_configs/clar.libsonnet';
local corpora = import 'corpora.libsonnet';
local some(language) = { train: corpora.file(language, 'train'), max_sentences: 32 };
clar.experiment(
  data={ en: some('en'), es: some('es') }, source='en', target='es', method='%s',
  embedder=clar.bert(cache=%s), epochs=1000, batches_per_epoch=%d,
  clar={ warmup_epochs: 0, matcher: { max_cost: 1e9 } },
) + { data_loader+: { first_epochs: {}, factors: {} } }
"""


def epoch_of(method, cache, folder):
    code = CONFIG % (method, json.dumps(cache), STEPS)
    params = Params(json.loads(_jsonnet.evaluate_snippet(__file__, code)))
    prepare_environment(params)
    loop = TrainModel.from_params(
        params, serialization_dir=tempfile.mkdtemp(dir=folder), local_rank=0
    )
    for callback in loop.trainer._callbacks:
        callback.on_start(loop.trainer)
    loop.trainer._train_epoch(0)  # fills the cache
    return lambda: loop.trainer._train_epoch(1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        jobs = {name: epoch_of(name, True, folder) for name in ("polyglot", "clar_paper", "clar")}
        times = seconds(jobs, 10)
        print("polyglot, ms a step:", spread([1000 * t / STEPS for t in times["polyglot"]], 0))
        for name in ("clar_paper", "clar"):
            added = [
                100 * (own / base - 1)
                for own, base in zip(times[name], times["polyglot"], strict=True)
            ]
            print(f"{name} adds, in %:", spread(added, 1))
        times = seconds({"cached": jobs["polyglot"], "not": epoch_of("polyglot", False, folder)}, 3)
        gains = [slow / quick for quick, slow in zip(times["cached"], times["not"], strict=True)]
        print("an epoch with the cache is quicker by a factor of", spread(gains, 1))
