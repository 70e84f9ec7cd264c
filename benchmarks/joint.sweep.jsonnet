// Methods that train English and the targets together, and so can't start from `pretrained`. They
// have 2,500 English sentences, and one run serves both targets, since fine-tuning is slow.
local clar = import '../training_configs/clar.libsonnet';
local sweep = import '../training_configs/sweep.libsonnet';
local corpora = import 'corpora.libsonnet';
local transfer = import 'transfer.libsonnet';

local settings = [transfer.setting(language, 50) for language in ['fi', 'hr']];

sweep.grid(
  methods=['clar', 'clar_paper', 'fine-tuned XLM-R'],
  settings=settings,
  seeds=[1],
  config=function(method, setting, seed) local tuned = method == 'fine-tuned XLM-R'; clar.experiment(
    data={ en: { train: corpora.file('en', 'train'), max_sentences: 2500 } } +
         { [each.language]: transfer.target(each) for each in settings },
    source='en',
    target=[each.language for each in settings],
    method=if tuned then 'polyglot' else method,
    embedder=clar.xlmr(fine_tune=tuned),
    seed=seed,
    epochs=if tuned then 2,
    batches_per_epoch=if tuned then 500,
  ) + if tuned then { trainer+: { no_grad: ['word_embeddings'] } } else {},  // which are most of its weights
  tests=transfer.tests,
  metric='arguments',
)
