// `pretrained`, adapted with 200 sentences of $TARGET: one run of the transfer benchmark.
local transfer = import 'transfer.libsonnet';

transfer.config('clar', transfer.setting(std.extVar('TARGET'), 200), seed=1)
