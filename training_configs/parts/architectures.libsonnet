// Each architecture gives the features beside the pretrained vectors, the model, and its training.
{
  fast: {
    features: {},
    model: {
      normaliser: {},
      sentence_encoder: { type: 'residual_bilstm', width: 256, layers: 2, dropout: 0.2 },
      syntax: { type: 'bilinear', head_weight: 0.15, relation_weight: 0.3 },
      tree_input: { width: 128 },
      predicate_finder: { type: 'feedforward' },
      role_encoder: {
        type: 'light',
        width: 128,
        encoder: { type: 'residual_bilstm', width: 128, layers: 1 },
      },
      decoder: { type: 'constrained' },
      noise: { type: 'dropout', features: 0.3, words: 0.05 },
      dropout: 0.15,
      sense_weight: 0.1,
      predicate_weight: 0.3,
    },
    batch_size: 16,
    small_batch_size: 8,
    min_batches_per_epoch: 50,
    source_first: true,  // then each target trains a copy of the result
    // Enough of the learning rate is left late in a stage, and the average takes out its noise.
    schedule: { rate_decay: 0.5 },
    trainer: {
      optimizer: {
        type: 'shampoo',
        // The trunk's layers, without its tables of relations and tags.
        matrices: '(^|_trunk\\.)(sentence_encoder|role_encoder|syntax|tree_input)\\.(?!relation|tag)',
        lr: 3e-3,
        weight_decay: 0.05,
        betas: [0.9, 0.98],
        // A group is the only way to reach torch's fused step. The transformer may have its own.
        parameter_groups: [[['^(?!.*\\.transformer\\.)'], { fused: true }]],
      },
      moving_average: { type: 'by_stage', decay: 0.99 },
      grad_norm: 1.0,
      num_epochs: 12,
    },
  },

  // Section 2 and appendix B of Jindal et al. (2020).
  paper: {
    features: {
      word: { attribute: 'text', dim: 100 },
      lemma: { attribute: 'lemma_', dim: 100 },
      pos: { attribute: 'tag_', dim: 32 },
    },
    model: {
      role_encoder: {
        type: 'flagged',
        flag_dim: 16,
        encoder: { type: 'lstm', num_layers: 4, hidden_size: 512, dropout: 0.1, bidirectional: true },
        highway_layers: 5,
      },
    },
    batch_size: 32,
    min_batches_per_epoch: 1,
    trainer: { optimizer: { type: 'adam', lr: 1e-3 }, num_epochs: 20, patience: 5 },
  },
}
