// The low-resource benchmark's data. docs/results.md gives the reasons.
local clar = import '../training_configs/clar.libsonnet';
local corpora = import 'corpora.libsonnet';

{
  languages: ['fi', 'hr', 'es', 'de', 'zh'],
  setting(language, size):: { name: '%s %d' % [language, size], language: language, size: size },
  atSize(size):: [$.setting(language, size) for language in $.languages],

  // No run sees dev. Only the Spanish and German files are longer than the limit.
  tests(setting)::
    local dev = { language: setting.language, path: corpora.file(setting.language, 'dev'), max_sentences: 400 };
    { 'from words alone': dev { ignore_trees: true }, 'with trees': dev },

  // The first sentences of the training file have roles, and the next ones are the treebank.
  target(setting)::
    local train = corpora.file(setting.language, 'train');
    {
      train: train,
      max_sentences: setting.size,
      treebank: { path: train, skip_sentences: setting.size, max_sentences: 1000 },
    },

  // `pretrained` is the first stage on all of English, so a run has only the second to do.
  config(method, setting, seed, options={})::
    clar.experiment(
      data={ [setting.language]: $.target(setting) },
      source='en',
      target=setting.language,
      method=method,
      seed=seed,
      start_from=if method != 'monolingual' then 'pretrained',
      clar=options,
    ),
}
