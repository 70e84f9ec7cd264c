// CLAR between two text classifiers. Everything but the callback is AllenNLP's own.
local support = import 'support/files.libsonnet';

function(
  files=support,  // task -> JSON Lines with "text" and "label"
  source='tickets',  // every other task is a target
  encoder='sentence-transformers/all-MiniLM-L6-v2',
  width=384,  // the encoder's
)
  local tasks = std.objectFields(files);
  local forEachTask(part) = { [task]: part for task in tasks };
  local head(task) = {
    module: '_heads.%s._classification_layer' % task,
    // The reader puts all labels in one namespace, so `task` says which are this head's.
    namespace: 'labels',
    task: task,
  };
  {
    dataset_reader: {
      type: 'multitask',
      readers: forEachTask({
        type: 'text_classification_json',
        tokenizer: { type: 'pretrained_transformer', model_name: encoder },
        token_indexers: { tokens: { type: 'pretrained_transformer', model_name: encoder } },
      }),
    },
    train_data_path: files,
    data_loader: { type: 'multitask', scheduler: { type: 'homogeneous_roundrobin', batch_size: 8 } },

    model: {
      type: 'multitask',
      arg_name_mapping: { backbone: { tokens: 'text' } },
      backbone: { type: 'pretrained_transformer', model_name: encoder, train_parameters: false },
      heads: forEachTask({
        type: 'classifier',
        seq2vec_encoder: { type: 'boe', embedding_dim: width, averaged: true },
      }),
      // Rows that start at zero hold only what they learnt, so their distances mean something.
      initializer: { regexes: [['_classification_layer', { type: 'zero' }]] },
    },

    trainer: {
      optimizer: { type: 'adam', lr: 0.01 },
      num_epochs: 12,
      callbacks: [{
        type: 'clar',
        source: head(source),
        targets: [head(task) for task in tasks if task != source],
        matcher: { keep: 'all' },
        warmup_epochs: 8,
      }, { type: 'exact_recovery' }],
    },
  }
