// What the optimizer, the schedule, the pairs and unlabelled text each add, with 50 labelled sentences.
local fast = (import '../training_configs/parts/architectures.libsonnet').fast;
local sweep = import '../training_configs/sweep.libsonnet';
local transfer = import 'transfer.libsonnet';

local variants(setting, seed) =
  local run(method, options={}, unlabelled=false, epochs=8) =
    transfer.config(method, setting, seed, options, unlabelled, epochs);
  local withAdamW = { optimizer: fast.trainer.optimizer { lr: 0.003 }, moving_average:: null };
  [
    ['polyglot', run('polyglot')],
    ["polyglot with clar's optimizer", run('polyglot') { trainer+: fast.transfer_trainer }],
    ['clar with AdamW', run('clar') { trainer+: withAdamW }],
    ['clar without pairs', run('clar', options={ matcher: { keep: 0 } })],
    ['clar', run('clar')],
    ['clar with unlabelled text, twice the steps', run('clar', unlabelled=true, epochs=16)],
  ];

sweep.grid(
  methods=[variant[0] for variant in variants(null, null)],
  settings=transfer.atSize(50),
  config=function(name, setting, seed) { [variant[0]]: variant[1] for variant in variants(setting, seed) }[name],
  tests=transfer.tests,
  metric='arguments',
  means={ 'mean 50': transfer.atSize(50) },
)
