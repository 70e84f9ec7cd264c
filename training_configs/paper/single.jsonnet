// Any one run of the paper, chosen by environment variables that must all be set:
//   CONLL2009=FOLDER SOURCE=en TARGET=de METHOD=clar_paper EMBEDDER=muse SEED=1
local paper = import 'paper.libsonnet';

local setting = paper.setting(std.extVar('TARGET'), std.extVar('SOURCE'), std.extVar('EMBEDDER'));
paper.experiment(std.extVar('METHOD'), setting, std.parseInt(std.extVar('SEED'))) + { evaluate_on_test: true }
