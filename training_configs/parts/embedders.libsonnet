// An embedder gives `indexer`, `embedder(languages)` and the optimizer's `parameter_groups`.
local fasttextUrl(language) =
  'https://dl.fbaipublicfiles.com/fasttext/vectors-aligned/wiki.%s.align.vec' % language;
local museUrl(language) =
  'https://dl.fbaipublicfiles.com/arrival/vectors/wiki.multi.%s.vec' % language;

local static(url, files, max_vectors, encoding) = {
  indexer: { type: 'language_id', namespace: 'vectors', lowercase_tokens: true },
  embedder(languages):: {
    type: 'static_vectors',
    files: { [name]: if name in files then files[name] else url(name, languages) for name in languages },
    max_vectors: max_vectors,
    encoding: encoding,
  },
  parameter_groups: [],
};

{
  // XLM-R base, the default. It takes the same options as `bert`.
  xlmr(model_name='FacebookAI/xlm-roberta-base', layers=null, fine_tune=false, learning_rate=2e-5, cache=true)::
    $.bert(model_name, layers, fine_tune, learning_rate, cache),

  // Multilingual BERT, or any Hugging Face encoder by name or folder. `layers` defaults to
  // the lower two thirds.
  bert(
    model_name='google-bert/bert-base-multilingual-cased',
    layers=null,
    fine_tune=false,
    learning_rate=2e-5,
    cache=true,
  ):: {
    indexer: { type: 'word_pieces', model_name: model_name },
    embedder(languages):: {
      type: 'transformer_words',
      model_name: model_name,
      layers: layers,
      fine_tune: fine_tune,
      cache: cache,
    },
    parameter_groups: if fine_tune then [[['\\.transformer\\.'], { lr: learning_rate }]] else [],
  },

  // `files` maps a language to a path or URL. Other languages use the published vectors.
  fasttext(files={}, max_vectors=200000, encoding='utf-8')::
    static(function(name, languages) fasttextUrl(name), files, max_vectors, encoding),

  // MUSE has no Chinese. With Chinese, every language takes aligned fastText, to share one space.
  muse(files={}, max_vectors=200000, encoding='utf-8')::
    local url(name, languages) =
      if std.member(languages, 'zh') then fasttextUrl(name) else museUrl(name);
    static(url, files, max_vectors, encoding),
}
