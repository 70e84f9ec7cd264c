"""Importing this module registers all that an archive's reader and model can be built from."""

# ruff: noqa: F401
import clar_allennlp.data.reader
import clar_allennlp.data.vocabulary
import clar_allennlp.data.word_pieces
import clar_allennlp.models.polyglot_srl
import clar_allennlp.models.srl_vectors
import clar_allennlp.modules.bilstm
import clar_allennlp.modules.static_vectors
import clar_allennlp.modules.transformer_embedder
