// A German model for contractions.py, from all of the training set.
local clar = import '../training_configs/clar.libsonnet';
local corpora = import 'corpora.libsonnet';

clar.experiment(
  data={ de: { train: corpora.file('de', 'train') } },
  target='de',
  method='monolingual',
  embedder=clar.bert(),
  seed=1,
)
