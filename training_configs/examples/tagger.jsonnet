// CLAR from a treebank's coarse tags (UPOS) to its own fine ones (XPOS, which in German is STTS).
// The file's first sentences teach UPOS, the next few teach XPOS, and the rest score XPOS.
function(
  file=std.extVar('CONLLU'),
  source_sentences=300,
  target_sentences=60,
  epochs=8,
  learning_rate=0.005,
  seed=1,
  with_clar=true,
)
  local width = 128;
  local reader(column, skip, count) = {
    type: 'conllu_tags',
    column: column,
    skip_sentences: skip,
    max_instances: count,
    token_indexers: {
      words: { type: 'single_id', lowercase_tokens: true },
      characters: { type: 'characters', min_padding_length: 3 },
    },
  };
  local head(column) = {
    name: column,
    module: '_heads.%s.projection' % column,
    namespace: column + '_tags',
  };
  local clar = {
    type: 'clar',
    source: head('upos'),
    targets: [head('xpos')],
    warmup_epochs: 0.25,
    source_only_warmup: true,
    matcher: 'votes',
    match_every_epoch: true,
    start: 'fitted',
    penalty: 'groups',
  };
  {
    random_seed: seed,
    numpy_seed: seed,
    pytorch_seed: seed,

    dataset_reader: {
      type: 'multitask',
      readers: {
        upos: reader('upos', 0, source_sentences),
        xpos: reader('xpos', source_sentences, target_sentences),
      },
    },
    validation_dataset_reader: {
      type: 'multitask',
      readers: { xpos: reader('xpos', source_sentences + target_sentences, null) },
    },
    train_data_path: { upos: file, xpos: file },
    validation_data_path: { xpos: file },
    // Words seen once become unknown, so that the model learns what to do with unknown words.
    vocabulary: { min_count: { tokens: 2 } },
    data_loader: { type: 'multitask', scheduler: { batch_size: 16 } },

    model: {
      type: 'multitask',
      backbone: {
        type: 'embed_and_encode',
        embedder: {
          token_embedders: {
            words: { type: 'embedding', embedding_dim: 48 },
            characters: {
              type: 'character_encoding',
              embedding: { embedding_dim: 16, vocab_namespace: 'token_characters' },
              encoder: { type: 'cnn', embedding_dim: 16, num_filters: 48, ngram_filter_sizes: [3] },
            },
          },
        },
        encoder: { type: 'lstm', input_size: 96, hidden_size: width / 2, bidirectional: true },
        dropout: 0.2,
      },
      heads: {
        [column]: { type: 'tagger', input_dim: width, namespace: column + '_tags' }
        for column in ['upos', 'xpos']
      },
    },

    trainer: {
      optimizer: { type: 'adam', lr: learning_rate },
      num_epochs: epochs,
      validation_metric: '+xpos_accuracy',
      callbacks: if with_clar then [clar] else [],
    },
  }
