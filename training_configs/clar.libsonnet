// An experiment is one call of `experiment`. docs/configs.md describes every option.
local architectures = import 'parts/architectures.libsonnet';
local methods = import 'parts/methods.libsonnet';
local oneOf = import 'parts/one_of.libsonnet';
local embedders = import 'parts/embedders.libsonnet';

local folder = std.substr(std.thisFile, 0, std.length(std.thisFile) - std.length('clar.libsonnet'));

local pick(what, name, choices) = choices[oneOf(what, name, std.objectFields(choices))];

local asList(value) = if std.isArray(value) then value else [value];

local corpusKeys = ['train', 'dev', 'test', 'treebank', 'max_sentences', 'encoding'];

// The reader's description of a split. A file is a path, a URL, or { path: ..., words: ... }.
local filesOf(corpus, split) = [
  std.prune({
    encoding: std.get(corpus, 'encoding'),
    teaches: if split == 'treebank' then ['tree'],
    max_together: if split == 'train' then std.get(corpus, 'max_sentences'),
  }) + (if std.isString(file) then { path: file } else file)
  for file in asList(corpus[split])
];

local head(language) = {
  name: language,
  module: 'heads.%s_heads.roles' % language,
  namespace: language + '_role_labels',
  null_label: '_',
};

embedders {
  // The bundled English-German sample.
  sample:: {
    [language]: { [split]: '%ssample/%s/%s.conll09' % [folder, language, split] for split in ['train', 'dev'] }
    for language in ['en', 'de']
  },

  experiment(
    data,
    source=null,
    target,
    method='clar',
    embedder=$.bert(),
    architecture='fast',
    seed=1,
    epochs=null,
    batch_size=null,
    batches_per_epoch=null,
    learning_rate=null,
    mix=null,
    gold_columns=false,
    clar={},
  )::
    local network = if std.isString(architecture) then pick('architecture', architecture, architectures) else architecture;
    local targets = asList(target);
    local epochCount = if epochs == null then network.trainer.num_epochs else epochs;
    local recipe = pick('method', method, methods(epochCount));
    local languages = (if recipe.uses_source then [source] else []) + targets;
    local has(language, split) = std.get(data[language], split) != null;
    local split(name, among) = { [language]: filesOf(data[language], name) for language in among if has(language, name) };
    local watched = [language for language in targets if has(language, 'dev')];
    // Another kind of matcher has other costs, and so takes none of the method's matcher options.
    local matcher = std.get(clar, 'matcher', {});
    local replaced = if std.isObject(matcher) && 'type' in matcher then { matcher: matcher } else {};
    local callback = std.mergePatch(recipe.callback, clar) + replaced;
    local targetFactor = if recipe.source_first && mix == null then recipe.target_factor else 1;
    local trainer = network.trainer + if recipe.source_first then std.get(network, 'transfer_trainer', {}) else {};
    local batchSize = if batch_size == null then network.batch_size else batch_size;

    assert !recipe.uses_source || source != null : "method '%s' needs a source language" % method;
    assert std.length(std.set(languages)) == std.length(languages) : 'the source and the targets must differ';
    assert !std.member([
      if !has(language, 'train') then error 'data.%s has no train file' % language
      else std.filter(function(key) oneOf('a key of data.' + language, key, corpusKeys) != key, std.objectFields(data[language])) == []
      for language in languages
      if pick('a language', language, data) != null
    ], false);
    {
      random_seed: seed,
      numpy_seed: seed,
      pytorch_seed: seed,

      dataset_reader: {
        type: 'conll2009_polyglot',
        target: targets[0],
        gold_columns: gold_columns,
        token_indexers: { pretrained: embedder.indexer } + {
          [name]: { type: 'language_id', namespace: name, feature_name: network.features[name].attribute }
          for name in std.objectFields(network.features)
        },
        [if data[targets[0]].train == $.sample.de.train || data[targets[0]].train == $.sample.en.train then 'notice']:
          'This run uses the bundled sample, which a language model wrote and labelled: its scores ' +
          "mean nothing. For real data, give clar.experiment data={en: {train: 'FILE', dev: 'FILE'}, ...}.",
      },
      train_data_path: split('train', languages) + { [language]+: filesOf(data[language], 'treebank') for language in languages if has(language, 'treebank') },
      [if watched != [] then 'validation_data_path']: split('dev', languages),
      // Read at the start, so that a missing file does not show only after training.
      [if split('test', languages) != {} then 'test_data_path']: split('test', languages),
      datasets_for_vocab_creation: ['train'],

      data_loader: {
        type: 'polyglot',
        training: true,
        batch_size: batchSize,
        mix: mix,
        batches_per_epoch: batches_per_epoch,
        min_batches_per_epoch: network.min_batches_per_epoch,
        first_epochs:
          { [language]: callback.warmup_epochs for language in targets if recipe.source_first },
        factors:
          { [language]: targetFactor for language in targets if targetFactor != 1 },
      },
      validation_data_loader: { type: 'polyglot', batch_size: 32 },

      model: network.model {
        type: 'polyglot_srl',
        embedder: {
          token_embedders: { pretrained: embedder.embedder(languages) } + {
            [name]: { type: 'embedding', vocab_namespace: name, embedding_dim: network.features[name].dim }
            for name in std.objectFields(network.features)
          },
        },
      },

      trainer: trainer {
        num_epochs: epochCount,
        optimizer+: {
          [if learning_rate != null then 'lr']: learning_rate,
          parameter_groups+: embedder.parameter_groups,
        },
        [if watched != [] then 'validation_metric']: ['+%s_semantic_f1' % language for language in watched],
        checkpointer: { keep_most_recent_by_count: 1 },
        run_confidence_checks: false,
        callbacks: [
          if 'callback' in recipe then { type: 'clar', source: head(source), targets: std.map(head, targets) } + callback
          else { type: 'exact_recovery' },
          { type: 'console_logger', should_log_inputs: false },
          { type: 'fill_feature_cache' },
        ],
      },
    },
}
