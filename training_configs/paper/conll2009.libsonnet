// The CoNLL-2009 shared task's files, by their official names.

// The folder that holds CoNLL2009-ST-English, CoNLL2009-ST-German and so on.
// Set the environment variable, or write the path here.
local root = std.extVar('CONLL2009');

local names = { ca: 'Catalan', cs: 'Czech', de: 'German', en: 'English', es: 'Spanish', zh: 'Chinese' };
local file(language, name) = '%s/CoNLL2009-ST-%s/CoNLL2009-ST-%s.txt' % [root, names[language], name % names[language]];

{
  data: {
    [language]: {
      train: file(language, '%s-train'),
      dev: file(language, '%s-development'),
      test: file(language, 'evaluation-%s'),
    }
    for language in std.objectFields(names)
  },
  out_of_domain: { [language]: file(language, 'evaluation-%s-ood') for language in ['cs', 'de', 'en'] },
}
