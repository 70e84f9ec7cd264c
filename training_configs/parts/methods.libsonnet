// What each method adds to an architecture, for a run of so many epochs.
function(epochs) {
  polyglot: { uses_source: true, source_first: false, decay: {} },
  monolingual: self.polyglot { uses_source: false },

  // The callback's own defaults are the paper's.
  clar_paper: self.polyglot { callback: { warmup_epochs: std.min(2, epochs - 1) } },

  // The source trains alone, so that its head is a fair witness of what target labels mean.
  clar: self.polyglot {
    source_first: true,
    target_factor: 5,  // the targets make up for the batches that they missed
    decay: { type: 'polynomial_decay', power: 0.5 },  // leaves them a useful learning rate
    callback: {
      warmup_epochs: std.min(std.floor(0.6 * epochs + 0.5), epochs - 1),
      matcher: { type: 'behaviour', keep: 'all', targets_per_source: 100, max_cost: 0.72 },
      start: { type: 'paired_rows' },
      transform: { type: 'identity' },
    },
  },
}
