// Says when the targets join and when CLAR matches. The `schedule` callback checks and runs it.
function(recipe, network, sources, targets, epochs, clar, has_archive)
  local staged = recipe.source_first(network);
  // An archive has had its first stage, and by default the second takes a quarter of all epochs.
  local own = network.trainer.num_epochs, second = std.ceil(own / 3);
  local total =
    if epochs != null then epochs
    else if !staged then own
    else if has_archive then second
    else own + second;
  local first = if has_archive then 0 else std.min(std.floor(0.75 * total + 0.5), total - 1);
  local warmup = std.get(clar, 'warmup_epochs', if staged then first else std.min(2, total - 1));
  local isShare = 0 < warmup && warmup < 1;
  local matching = if isShare then std.min(std.max(std.floor(warmup * total + 0.5), 1), total - 1) else warmup;
  {
    staged: staged,
    epochs: total,
    matching_epoch: matching,
    callback: { type: 'schedule' } + std.get(network, 'schedule', {}) +
              if staged then { sources: sources, targets: targets, warmup_epochs: matching } else {},
  }
