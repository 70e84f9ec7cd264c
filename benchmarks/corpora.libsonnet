// The open corpora that the benchmarks read. docs/results.md says what they are.
{
  file(language, split):: '../shared/data/corpora/%s/%s.conll09.gz' % [language, split],
}
