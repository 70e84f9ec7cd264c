// English helps Spanish, on the open Universal Proposition Banks.
local clar = import '../clar.libsonnet';
local up = import 'up.libsonnet';

clar.experiment(data={ en: up.en, es: up.es }, source='en', target='es')
