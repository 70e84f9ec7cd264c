// All of the English and Spanish corpora, with the default model.
local clar = import '../training_configs/clar.libsonnet';
local corpora = import 'corpora.libsonnet';

clar.experiment(
  data={ en: corpora.whole('en'), es: corpora.whole('es') },
  source='en',
  target='es',
  method='clar_paper',
)
