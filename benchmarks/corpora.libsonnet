// The open corpora that the benchmarks read. docs/results.md says what they are.
{
  file(language, split):: '../shared/data/corpora/%s/%s.conll09.gz' % [language, split],
  whole(language):: { train: $.file(language, 'train'), dev: $.file(language, 'dev') },
}
