// How many pairs to keep. Keeping none is polyglot training.
local paper = import 'paper.libsonnet';

paper.table(['k_0', 'k_2', 'k_half', 'k_all'], [paper.setting(target) for target in paper.targets], 'arguments', baseline='k_0')
