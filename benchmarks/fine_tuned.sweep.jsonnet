// The usual baseline: `polyglot` with XLM-R fine-tuned. One run serves both targets, as it is slow.
local clar = import '../training_configs/clar.libsonnet';
local sweep = import '../training_configs/sweep.libsonnet';
local corpora = import 'corpora.libsonnet';
local transfer = import 'transfer.libsonnet';

local settings = [transfer.setting(language, 50) for language in ['fi', 'hr']];

sweep.grid(
  methods=['fine-tuned XLM-R'],
  settings=settings,
  seeds=[1],
  config=function(method, setting, seed) clar.experiment(
    data={ en: { train: corpora.file('en', 'train'), max_sentences: 2500 } } +
         { [each.language]: transfer.target(each) for each in settings },
    source='en',
    target=[each.language for each in settings],
    method='polyglot',
    embedder=clar.xlmr(fine_tune=true),
    seed=seed,
    epochs=2,
    batches_per_epoch=500,
  ),
  tests=transfer.tests,
  metric='arguments',
)
