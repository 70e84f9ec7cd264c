// English helps German, on the bundled sample. For real data, replace `clar.sample` with
//   { en: { train: 'FILE', dev: 'FILE' }, de: { train: 'FILE', dev: 'FILE' } }
local clar = import 'clar.libsonnet';

clar.experiment(data=clar.sample, source='en', target='de', method='clar')
