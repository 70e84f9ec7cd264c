"""Cross-lingual semantic role labelling. Import `clar_allennlp.plugin` to register it all."""
