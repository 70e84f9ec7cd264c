// What each method adds to an architecture, for a run of so many epochs.
local part(share, epochs) = std.min(std.floor(share * epochs + 0.5), epochs - 1);

function(epochs) {
  polyglot: { uses_source: true, source_first: false },
  monolingual: self.polyglot { uses_source: false },

  // The callback's own defaults are the paper's.
  clar_paper: self.polyglot { callback: { warmup_epochs: std.min(2, epochs - 1) } },

  // The source trains alone, so that its head is a fair witness of what target labels mean.
  clar: self.polyglot {
    source_first: true,
    target_factor: 5,  // the targets make up for the batches that they missed
    callback: {
      warmup_epochs: part(0.4, epochs),
      matcher: { type: 'behaviour', keep: 'all', targets_per_source: 100, max_cost: 0.72 },
      start: { type: 'paired_rows' },
      transform: { type: 'identity' },
    },
  },
}
