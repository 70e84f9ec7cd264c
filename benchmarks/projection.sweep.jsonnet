// What 500 parallel sentences give. projection_files.py makes the projected files.
local clar = import '../training_configs/clar.libsonnet';
local sweep = import '../training_configs/sweep.libsonnet';
local transfer = import 'transfer.libsonnet';

local projected(language, labels) = 'runs/projection/%s.%s.conll09' % [language, labels];

// With no labelled sentence a model knows only English labels, so scoring goes by their names.
local modifiers = ['TMP', 'ADV', 'MOD', 'MNR', 'NEG', 'DIS', 'LOC', 'DIR', 'EXT', 'CAU', 'REC', 'PRD', 'PRP', 'GOL'];
local inEnglish =
  { [form % n]: 'ARG%d' % n for form in ['A%d', 'PBArg_%d'] for n in std.range(0, 5) } +
  { ['AM-' + name]: 'ARGM-' + name for name in modifiers } +
  { ['PBArgM_' + std.asciiLower(name)]: 'ARGM-' + name for name in modifiers } +
  { PBArgM_pnc: 'ARGM-PRP', 'R-A0': 'R-ARG0', 'R-A1': 'R-ARG1', 'C-A1': 'C-ARG1' };

sweep.grid(
  methods=['without', 'with projection'],
  settings=[transfer.setting(language, size) for size in [0, 50] for language in ['fi', 'de']],
  seeds=[1],
  config=function(method, setting, seed)
    local language = setting.language;
    if setting.size > 0 then
      local more = if method == 'without' then [] else [{ path: projected(language, 'target') }];
      transfer.config('clar', setting, seed) { train_data_path+: { [language]+: more } }
    else if method != 'without' then  // that is `pretrained` itself
      clar.experiment({ [language]: { train: projected(language, 'source') } }, 'en', language, seed=seed, start_from='pretrained'),
  tests=function(setting) {
    'from words alone': transfer.tests(setting)['from words alone'] +
                        if setting.size == 0 then { merge: inEnglish, max_sentences:: null } else {},
  },
  metric='arguments',
)
