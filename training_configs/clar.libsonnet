// An experiment is one call of `experiment`. docs/configs.md describes every option.
local architectures = import 'parts/architectures.libsonnet';
local corpora = import 'parts/corpora.libsonnet';
local embedders = import 'parts/embedders.libsonnet';
local methods = import 'parts/methods.libsonnet';
local oneOf = import 'parts/one_of.libsonnet';
local scheduleOf = import 'parts/schedule.libsonnet';

local folder = std.substr(std.thisFile, 0, std.length(std.thisFile) - std.length('clar.libsonnet'));
local pick(what, name, choices) = choices[oneOf(what, name, std.objectFields(choices))];
local asList(value) = if std.isArray(value) then value else if value == null then [] else [value];
local otherwise(value, default) = if value == null then default else value;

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
    embedder=$.xlmr(),
    architecture='fast',
    seed=1,
    epochs=null,
    batch_size=null,
    batches_per_epoch=null,
    learning_rate=null,
    mix=null,
    gold_columns=false,
    clar={},
    start_from=null,
  )::
    local network = if std.isString(architecture) then pick('architecture', architecture, architectures) else architecture;
    local recipe = pick('method', method, methods);
    local sources = if recipe.uses_source then asList(source) else [], targets = asList(target);
    local files = corpora(data, sources, targets, named=if source != null then asList(source) + targets, has_archive=start_from != null);
    local schedule = scheduleOf(recipe, network, sources, targets, epochs, clar, has_archive=start_from != null);
    // The targets get their own copy of the trained layers, unless the languages must share them.
    local trainsEmbedder = embedder.parameter_groups != [] || network.features != {};
    local hasFirstStage = schedule.staged && schedule.matching_epoch > 0 && std.get(network, 'source_first', false);
    local apart = if start_from != null then files.languages == targets else hasFirstStage && mix == null && !trainsEmbedder;
    local adapted = if apart then targets else [];
    local pairs = if 'clar' in recipe then methods.pairsOf(clar, targets) else {};

    assert !recipe.uses_source || sources != [] : "method '%s' needs a source language" % method;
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
        [if std.member([$.sample.en.train, $.sample.de.train], data[targets[0]].train) then 'notice']:
          'This run uses the bundled sample, which a language model wrote and labelled: its scores ' +
          "mean nothing. For real data, give clar.experiment data={en: {train: 'FILE', dev: 'FILE'}, ...}.",
      },
      train_data_path: files.train,
      [if files.watched != [] then 'validation_data_path']: files.dev,
      // Read at the start, so that a missing file does not show only after training.
      [if files.test != {} then 'test_data_path']: files.test,
      datasets_for_vocab_creation: ['train'],
      [if start_from != null || apart || pairs != {} then 'vocabulary']:
        { type: 'polyglot', start_from: start_from, adapted: adapted, pairs: pairs, [if 'encoding' in clar then 'encoding']: clar.encoding },

      data_loader: {
        type: 'polyglot',
        training: true,
        batch_size: otherwise(batch_size, network.batch_size),
        small_batch_size: if batch_size == null then std.get(network, 'small_batch_size'),
        mix: mix,
        batches_per_epoch: batches_per_epoch,
        min_batches_per_epoch: network.min_batches_per_epoch,
      },
      validation_data_loader: { type: 'polyglot', batch_size: 32 },

      model: network.model {
        type: 'polyglot_srl',
        embedder: {
          token_embedders: { pretrained: embedder.embedder(files.languages) } + {
            [name]: { type: 'embedding', vocab_namespace: name, embedding_dim: network.features[name].dim }
            for name in std.objectFields(network.features)
          },
        },
        [if start_from != null then 'initializer']: { archive: start_from, adapted: adapted },
        [if start_from == 'pretrained' then 'default_labels']: 'en',
      },

      trainer: network.trainer {
        num_epochs: schedule.epochs,
        optimizer+: {
          [if learning_rate != null then 'lr']: learning_rate,
          parameter_groups+: if adapted == [] then embedder.parameter_groups else [],
        },
        [if files.watched != [] then 'validation_metric']: ['+%s_semantic_f1' % language for language in files.watched],
        checkpointer: { keep_most_recent_by_count: 1 },
        run_confidence_checks: false,
        callbacks:
          [{ type: 'fill_feature_cache' }, schedule.callback] +
          (if 'clar' in recipe then [methods.callback(recipe, clar, sources, targets, schedule.matching_epoch, files.languages)] else []) +
          [{ type: 'console_logger', should_log_inputs: false }],
      },
    },
}
