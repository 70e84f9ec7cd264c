// How much English, and how much the pairs, help a language with few labelled sentences.
local sweep = import '../training_configs/sweep.libsonnet';
local transfer = import 'transfer.libsonnet';

local sizes = [10, 50, 200];

sweep.grid(
  methods=['monolingual', 'polyglot', 'clar_paper', 'clar'],
  baseline='polyglot',
  settings=std.flatMap(transfer.atSize, sizes),
  config=function(method, setting, seed)
    if std.member(['polyglot', 'clar'], method) || setting.size == 50 then transfer.config(method, setting, seed),
  tests=transfer.tests,
  metric='arguments',
  means={ ['mean %d' % size]: transfer.atSize(size) for size in sizes },
)
