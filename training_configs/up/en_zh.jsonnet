// English helps Chinese, on the open Universal Proposition Banks.
local clar = import '../clar.libsonnet';

clar.experiment(data=import 'up.libsonnet', source='en', target='zh')
