// The experiments of Jindal et al. (2020). docs/paper.md maps each table to its command.
local clar = import '../clar.libsonnet';
local sweep = import '../sweep.libsonnet';
local conll = import 'conll2009.libsonnet';

// The paper gives no M. Its Table 9 pairs up to five Czech labels with one English label.
local cap = 5;
local seeds = [1, 2, 3];

local matching(matcher) = { method: 'clar_paper', clar: { matcher: matcher } };
local methods = {
  monolingual: { method: 'monolingual', clar: {} },
  polyglot: { method: 'polyglot', clar: {} },
  clar_paper: { method: 'clar_paper', clar: {} },  // keeps half of the pairs
  k_0: self.polyglot,
  k_2: matching({ keep: 2 }),
  k_half: self.clar_paper,
  k_all: matching({ keep: 'all' }),
  // Tables 8 and 9 hold labels that the 1% threshold would leave out.
  rare_labels: matching({ min_frequency: 0 }),
  many_to_one: matching({ min_frequency: 0, targets_per_source: cap }),
  one_to_many: matching({ min_frequency: 0, sources_per_target: cap }),
};

// A Chinese run takes aligned fastText in place of MUSE.
local embedders = { muse: clar.muse(), bert: clar.bert() };

{
  targets: ['ca', 'cs', 'de', 'es', 'zh'],
  methods: ['monolingual', 'polyglot', 'clar_paper'],

  setting(target, source='en', embedder='muse', name=target)::
    { name: name, source: source, target: target, embedder: embedder },

  experiment(method, setting, seed)::
    local recipe = methods[sweep.oneOf('method', method, std.objectFields(methods))];
    clar.experiment(
      data={ [language]: conll.data[language] for language in std.set([setting.source, setting.target]) },
      source=setting.source,
      target=setting.target,
      method=recipe.method,
      embedder=embedders[sweep.oneOf('embedder', setting.embedder, std.objectFields(embedders))],
      architecture='paper',
      seed=seed,
      clar=recipe.clar,
    ),

  // The language's test set, and its out-of-domain set where it has one.
  tests(language):: {
    test: { language: language, path: conll.data[language].test },
    [if language in conll.out_of_domain then 'test, out of domain']:
      { language: language, path: conll.out_of_domain[language] },
  },

  table(
    methods,
    settings,
    metric,
    baseline='polyglot',
    config=$.experiment,
    tests=function(setting) $.tests(setting.target),
    means={},
  )::
    sweep.grid(methods, settings, config, tests, baseline, seeds, metric, means),
}
