// The low-resource benchmark's data, budget and baselines. docs/results.md gives the reasons.
local clar = import '../training_configs/clar.libsonnet';
local corpora = import 'corpora.libsonnet';

local halfOfDev = { fi: 162, es: 834, de: 244, zh: 125 };
local english = 2500;

{
  languages: ['fi', 'es', 'de', 'zh'],
  setting(language, size):: { name: '%s %d' % [language, size], language: language, size: size },
  atSize(size):: [$.setting(language, size) for language in $.languages],

  // Checkpoints are picked on the first half of dev, and scores come from the second.
  tests(setting):: {
    'second half of dev': {
      language: setting.language,
      path: corpora.file(setting.language, 'dev'),
      skip_sentences: halfOfDev[setting.language],
    },
  },

  config(method, setting, seed, options={}, unlabelled=false, epochs=8)::
    local target = setting.language;
    local train = corpora.file(target, 'train');
    local isBaseline = method != 'clar';
    clar.experiment(
      data={
        en: { train: corpora.file('en', 'train'), max_sentences: english },
        [target]: {
          train: train,
          max_sentences: setting.size,
          dev: { path: corpora.file(target, 'dev'), max_sentences: std.min(halfOfDev[target], 250) },
          [if unlabelled then 'unlabelled']: { path: train, skip_sentences: setting.size, max_sentences: 2000 },
        },
      },
      source='en',
      target=target,
      method=method,
      seed=seed,
      epochs=epochs,
      // Even so, `monolingual` takes as many steps on the target as any other method.
      batches_per_epoch=if method == 'monolingual' then 52 else 100,
      // The baselines did best with these. `clar` keeps its defaults.
      learning_rate=if isBaseline then 0.003,
      mix=if isBaseline then { en: std.sqrt(english), [target]: 2 * std.sqrt(setting.size) },
      clar=options,
    ),
}
