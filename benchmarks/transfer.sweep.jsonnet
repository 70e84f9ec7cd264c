// How much English, and how much the pairs, help a language with few labelled sentences.
local sweep = import '../training_configs/sweep.libsonnet';
local transfer = import 'transfer.libsonnet';

local sizes = [10, 50, 200];

// To save time, `monolingual` runs at one size, and three languages have one seed at 200.
local wanted(method, setting, seed) =
  (method != 'monolingual' || setting.size == 50) &&
  (setting.size < 200 || std.member(['fi', 'hr'], setting.language) || seed == 1);

sweep.grid(
  methods=['monolingual', 'polyglot', 'clar'],
  baseline='polyglot',
  settings=std.flatMap(transfer.atSize, sizes),
  config=function(method, setting, seed) if wanted(method, setting, seed) then transfer.config(method, setting, seed),
  tests=transfer.tests,
  metric='arguments',
  means={ ['mean %d' % size]: transfer.atSize(size) for size in sizes },
)
