// What each method adds to an architecture. Only the two with `clar` use pairs of labels.
local head(language) = {
  name: language,
  module: 'heads.%s_heads.roles' % language,
  namespace: language + '_role_labels',
  null_label: '_',
};

{
  monolingual: { uses_source: false, source_first(network):: false },

  // The baseline has all that `clar` has but the pairs, unless the architecture is the paper's.
  polyglot: { uses_source: true, source_first(network):: std.get(network, 'source_first', false) },

  // The callback's own defaults are the paper's.
  clar_paper: { uses_source: true, source_first(network):: false, clar: {} },

  clar: {
    uses_source: true,
    source_first(network):: true,
    // The pairs start the target's head. A penalty on them after that gained nothing.
    clar: { matcher: { type: 'soft_table' }, start: { type: 'soft_rows' }, transform: { type: 'identity' }, weight: 0 },
  },

  // The user's `pairs` are those of the one target, or else an entry for each target.
  pairsOf(options, targets)::
    local pairs = std.get(options, 'pairs', {});
    local byTarget = std.isObject(pairs) && std.setDiff(std.objectFields(pairs), std.set(targets)) == [];
    assert byTarget || std.length(targets) == 1 : 'with several targets, `pairs` has an entry for each';
    if byTarget then pairs else { [targets[0]]: pairs },

  // The `clar` callback, with the user's `options` over the method's own.
  callback(recipe, options, sources, targets, warmup_epochs, with_data)::
    local sourceHeads = [head(name) + if std.member(with_data, name) then {} else { has_data: false } for name in sources];
    // Another kind of part takes none of the options that the method gives to its own.
    local replaced = {
      [name]: options[name]
      for name in std.objectFields(options)
      if name != 'pairs' && std.isObject(options[name]) && 'type' in options[name]
    };
    std.mergePatch(recipe.clar, options) + replaced + {
      type: 'clar',
      source: if std.length(sources) == 1 then sourceHeads[0] else sourceHeads,
      targets: std.map(head, targets),
      warmup_epochs: warmup_epochs,
      [if 'pairs' in options then 'pairs']: $.pairsOf(options, targets),
    },
}
