// Checks the `data` of an experiment, and turns it into the reader's data paths.
local oneOf = import 'one_of.libsonnet';

local keys = ['train', 'dev', 'test', 'treebank', 'max_sentences', 'encoding'];

// A file is a path, a URL, or an object with `path` and the reader's other options.
local filesOf(corpus, split) = [
  std.prune({
    encoding: std.get(corpus, 'encoding'),
    teaches: if split == 'treebank' then ['tree'],
    max_together: if split == 'train' then std.get(corpus, 'max_sentences'),
  }) + (if std.isString(file) then { path: file } else file)
  for file in (if std.isArray(corpus[split]) then corpus[split] else [corpus[split]])
];

local checked(language, corpus) =
  assert !('unlabelled' in corpus) :
         'data.%s.unlabelled is gone, since self-training gained too little: remove it, or give sentences with trees as `treebank`' % language;
  assert std.get(corpus, 'train') != null : 'data.%s has no train file' % language;
  { [oneOf('a key of data.' + language, key, keys)]: corpus[key] for key in std.objectFields(corpus) };

// With `has_archive`, a source needs no data. `named` has all that `data` may have, or is null.
function(data, sources, targets, named, has_archive)
  local languages = [language for language in sources if !has_archive || language in data] + targets;
  local corpus = { [language]: checked(language, data[oneOf('a language', language, std.objectFields(data))]) for language in languages };
  local has(language, split) = std.get(corpus[language], split) != null;
  local split(name) = { [language]: filesOf(corpus[language], name) for language in languages if has(language, name) };
  local idle = [language for language in std.objectFields(data) if named != null && !std.member(named, language)];

  assert std.length(std.set(sources + targets)) == std.length(sources + targets) : 'the sources and the targets must differ';
  assert idle == [] : "data has '%s', which is neither a source nor a target: name it as one, or take it out" % idle[0];
  {
    languages: languages,
    train: split('train') + { [language]+: split('treebank')[language] for language in languages if has(language, 'treebank') },
    dev: split('dev'),
    test: split('test'),
    watched: [language for language in targets if has(language, 'dev')],  // these pick the best epoch
  }
