// AllenNLP's own text classifier, on the word vectors of a trained SRL archive.
local support = import 'support/files.libsonnet';

function(
  archive='pretrained',
  language='en',
  trainable=false,
  width=256,  // of the archive's word vectors
)
  {
    dataset_reader: {
      type: 'text_classification_json',
      tokenizer: 'whitespace',
      token_indexers: { srl: { type: 'polyglot_srl', archive: archive, language: language } },
    },
    train_data_path: support.tickets,
    data_loader: { batch_size: 8, shuffle: true },

    model: {
      type: 'basic_classifier',
      text_field_embedder: {
        token_embedders: { srl: { type: 'polyglot_srl', archive: archive, trainable: trainable } },
      },
      seq2vec_encoder: { type: 'boe', embedding_dim: width, averaged: true },
    },

    trainer: {
      optimizer: { type: 'adam', lr: 0.03, parameter_groups: [[['\\.srl\\.'], { lr: 1e-3 }]] },
      num_epochs: 12,
    },
  }
