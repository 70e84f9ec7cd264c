// Semantic F1 of each language, with each embedder. English is trained only alone.
local paper = import 'paper.libsonnet';

local embedders = ['muse', 'bert'];
local settings(embedder, targets) =
  [paper.setting(target, embedder=embedder, name='%s, %s' % [target, embedder]) for target in targets];

paper.table(
  paper.methods,
  std.flattenArrays([settings(embedder, ['en'] + paper.targets) for embedder in embedders]),
  'semantic',
  config=function(method, setting, seed)
    if setting.target != 'en' || method == 'monolingual' then paper.experiment(method, setting, seed),
  means={ ['mean of targets, ' + embedder]: settings(embedder, paper.targets) for embedder in embedders },
)
