// What the schedule, the pairs and unlabelled text each add, with 50 labelled sentences.
local sweep = import '../training_configs/sweep.libsonnet';
local transfer = import 'transfer.libsonnet';

local variants = {
  polyglot: { method: 'polyglot' },
  'clar without pairs': { options: { matcher: { keep: 0 } } },
  clar: {},
  'clar with unlabelled text': { unlabelled: true },
};

sweep.grid(
  methods=['polyglot', 'clar without pairs', 'clar', 'clar with unlabelled text'],
  settings=transfer.atSize(50),
  config=function(name, setting, seed)
    local variant = { method: 'clar', options: {}, unlabelled: false } + variants[name];
    transfer.config(variant.method, setting, seed, variant.options, variant.unlabelled),
  tests=transfer.tests,
  metric='arguments',
  means={ 'mean 50': transfer.atSize(50) },
)
