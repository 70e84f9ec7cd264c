// A sweep is one call of `grid`, for `clar sweep`. docs/sweeps.md describes every option.
local allStrings(values) = std.filter(std.isString, values) == values;
local nameOf(setting) = if std.isString(setting) then setting else setting.name;
local distinct(items) = items != [] && std.length(std.set(items)) == std.length(items);

local oneOf = import 'parts/one_of.libsonnet';

local fileKeys = ['path', 'words', 'encoding', 'max_sentences', 'skip_sentences'];
local testKeys = fileKeys + ['language', 'metric', 'merge', 'ignore_trees'];

local checked(name, test, metric) =
  local merge = std.get(test, 'merge', {});
  assert allStrings([std.get(test, 'language'), std.get(test, 'path')]) : "the test '%s' needs a language and a path" % name;
  assert merge == 'pairs' || std.isObject(merge) && allStrings(std.objectValues(merge))
         : "merge is 'pairs', or an object from label to merged label";
  {
    name: name,
    language: test.language,
    file: {
      [key]: test[key]
      for key in std.objectFields(test)
      if std.member(fileKeys, oneOf('a key of a test', key, testKeys))
    },
    metric: oneOf('metric', std.get(test, 'metric', metric), ['semantic', 'arguments']),
    merge: merge,
    ignore_trees: std.get(test, 'ignore_trees', false),
    last_epoch: false,
  };

{
  oneOf:: oneOf,

  grid(
    methods,  // any labels
    settings,  // labels, or objects with a `name`
    config,  // function(method, setting, seed): an AllenNLP config, or null for no run
    tests,  // function(setting): { NAME: { language, path, metric?, merge?, ignore_trees? } }
    baseline=methods[0],
    seeds=[1, 2, 3],
    metric='semantic',
    means={},  // { NAME: [setting, ...] }
    last_epoch=false,
  )::
    local names = std.map(nameOf, settings);
    local testsOf(setting) =
      local given = tests(setting);
      local best = [checked(name, given[name], metric) for name in std.objectFields(given)];
      assert best != [] : "the setting '%s' has no test" % nameOf(setting);
      best + if last_epoch then [test { last_epoch: true } for test in best] else [];

    assert allStrings(methods + names) : 'methods and settings are named by strings';
    assert distinct(methods) && distinct(names) && distinct(seeds)
           : 'methods, settings and seeds each need at least one item, and none twice';
    {
      methods: methods,
      baseline: oneOf('baseline', baseline, methods),
      settings: [{ name: nameOf(setting), tests: testsOf(setting) } for setting in settings],
      means: {
        [name]: [oneOf('a setting of a mean', nameOf(setting), names) for setting in means[name]]
        for name in std.objectFields(means)
      },
      // Seed by seed, so that an unfinished sweep already fills its table.
      runs: [
        { method: method, setting: nameOf(setting), seed: seed, config: config(method, setting, seed) }
        for seed in seeds
        for setting in settings
        for method in methods
      ],
    },
}
