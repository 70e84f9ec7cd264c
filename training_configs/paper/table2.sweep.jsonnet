// Semantic F1 of English, alone and as each target's source.
local paper = import 'paper.libsonnet';

paper.table(
  ['monolingual', 'clar_paper'],
  [paper.setting(target, name='en with ' + target) for target in paper.targets],
  'semantic',
  baseline='monolingual',
  config=function(method, setting, seed)
    paper.experiment(method, if method == 'monolingual' then paper.setting('en') else setting, seed),
  tests=function(setting) paper.tests('en'),
)
