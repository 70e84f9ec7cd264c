// The labeller of the alignment benchmarks: the transfer benchmark's `clar`, with all of Chinese.
local transfer = import 'transfer.libsonnet';

transfer.config('clar', transfer.setting('zh', 500), seed=1)
