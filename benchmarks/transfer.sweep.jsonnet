// How much English, and how much the pairs, help a language with few labelled sentences.
local sweep = import '../training_configs/sweep.libsonnet';
local transfer = import 'transfer.libsonnet';

local sizes = [10, 50, 200];

// The pairs that a Finnish user would know from the names.
local known = { ['PBArg_%d' % n]: 'ARG%d' % n for n in std.range(0, 4) } + {
  ['PBArgM_' + std.asciiLower(name)]: 'ARGM-' + name
  for name in ['TMP', 'ADV', 'MOD', 'MNR', 'NEG', 'DIS', 'LOC', 'DIR', 'EXT', 'CAU', 'PRD']
} + { PBArgM_pnc: 'ARGM-PRP' };

// To save time, `monolingual` runs at one size, and three languages have one seed at 200.
local config(method, setting, seed) =
  if method == 'clar, pairs given' then
    if setting.name == 'fi 10' then transfer.config('clar', setting, seed, { pairs: known }) else null
  else if method == 'monolingual' && setting.size != 50 then null
  else if setting.size == 200 && !std.member(['fi', 'hr'], setting.language) && seed > 1 then null
  else transfer.config(method, setting, seed);

sweep.grid(
  methods=['monolingual', 'polyglot', 'clar', 'clar, pairs given'],
  baseline='polyglot',
  settings=std.flatMap(transfer.atSize, sizes),
  config=config,
  tests=transfer.tests,
  metric='arguments',
  means={ ['mean %d' % size]: transfer.atSize(size) for size in sizes },
)
