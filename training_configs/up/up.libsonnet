// The Universal Proposition Banks 1.0, downloaded on first use. Each has its own licence:
// see https://github.com/UniversalPropositions/UP-1.0
local root = 'https://raw.githubusercontent.com/UniversalPropositions/UP-1.0/b955f2aa8295834fcd0256c131de641116a8443a';
local stems = { de: 'UP_German/de', en: 'UP_English-EWT/en_ewt', es: 'UP_Spanish/es', zh: 'UP_Chinese/zh' };

{
  [language]: { [split]: '%s/%s-up-%s.conllu' % [root, stems[language], split] for split in ['train', 'dev', 'test'] }
  for language in std.objectFields(stems)
}
