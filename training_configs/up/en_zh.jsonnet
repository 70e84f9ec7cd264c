// English helps Chinese, on the open Universal Proposition Banks.
local clar = import '../clar.libsonnet';
local up = import 'up.libsonnet';

clar.experiment(data={ en: up.en, zh: up.zh }, source='en', target='zh')
