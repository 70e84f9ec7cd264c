// The full-size `paper` architecture on the shared task's public trial files. They are too few to
// split, so this shows only that it trains.
local clar = import '../training_configs/clar.libsonnet';

local trial(name) =
  local file = '../shared/data/formats/CoNLL2009-ST-%s-trial.txt' % name;
  { train: file, dev: file };

clar.experiment(
  data={ en: trial('English'), de: trial('German') },
  source='en',
  target='de',
  method='clar_paper',
  architecture='paper',
  epochs=3,
)
