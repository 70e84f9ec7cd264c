// How much English helps a language with few labelled sentences.
local sweep = import '../training_configs/sweep.libsonnet';
local transfer = import 'transfer.libsonnet';

sweep.grid(
  methods=['monolingual', 'polyglot', 'clar_paper', 'clar'],
  baseline='polyglot',
  settings=transfer.atSize(50) + transfer.atSize(200) + [transfer.setting('fi', 716)],
  config=transfer.config,
  tests=transfer.tests,
  metric='arguments',
  means={ ['mean %d' % size]: transfer.atSize(size) for size in [50, 200] },
  last_epoch=true,
)
