// Czech with many-to-one pairs. "combined" merges the labels that share an English label.
local paper = import 'paper.libsonnet';

local test = paper.tests('cs').test;
paper.table(
  ['clar_paper', 'many_to_one'],
  [paper.setting('cs')],
  'arguments',
  baseline='clar_paper',
  tests=function(setting) { test: test, 'test, combined': test { merge: 'pairs' } },
)
