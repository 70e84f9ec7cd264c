// Rebuilds the ready model, `pretrained`, from the English Universal Proposition Bank, which is
// downloaded on first use. docs/pretrained.md describes the model.
local clar = import 'clar.libsonnet';
local up = import 'up/up.libsonnet';

function(train=up.en.train, seed=1)
  clar.experiment(data={ en: { train: train } }, target='en', method='monolingual', seed=seed) + {
    model+: { default_labels: 'en' },  // so that it labels text in any language
  }
