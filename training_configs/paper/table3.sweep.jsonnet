// Arguments alone, without senses.
local paper = import 'paper.libsonnet';

paper.table(paper.methods, [paper.setting(target) for target in paper.targets], 'arguments')
