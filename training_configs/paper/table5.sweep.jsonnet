// Catalan with Spanish, which has the same labels, and with English.
local paper = import 'paper.libsonnet';

paper.table(paper.methods, [paper.setting('ca', source, name='ca with ' + source) for source in ['es', 'en']], 'arguments')
