// English helps German, on the open Universal Proposition Banks.
local clar = import '../clar.libsonnet';
local up = import 'up.libsonnet';

clar.experiment(data={ en: up.en, de: up.de }, source='en', target='de')
