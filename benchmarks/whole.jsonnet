// Both stages in one run: all of English, then all of Spanish and 50 sentences each of Finnish and
// Croatian. With `baseline`, only Spanish is trained, by `polyglot` and from `pretrained`.
local clar = import '../training_configs/clar.libsonnet';
local corpora = import 'corpora.libsonnet';
local transfer = import 'transfer.libsonnet';

local whole(language) = { train: corpora.file(language, 'train') };
local few(language) = transfer.target(transfer.setting(language, 50));

function(baseline=false)
  if baseline then clar.experiment({ es: whole('es') }, 'en', 'es', 'polyglot', start_from='pretrained')
  else clar.experiment({ en: whole('en'), es: whole('es'), fi: few('fi'), hr: few('hr') }, 'en', ['es', 'fi', 'hr'])
