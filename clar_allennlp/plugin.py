"""Importing this module registers every component with AllenNLP."""

import clar_allennlp.clar.callback
import clar_allennlp.data.batching
import clar_allennlp.data.reader
import clar_allennlp.data.word_pieces
import clar_allennlp.inference.predictor
import clar_allennlp.models.polyglot_srl
import clar_allennlp.models.self_training
import clar_allennlp.models.srl_vectors
import clar_allennlp.modules.bilstm
import clar_allennlp.modules.shampoo
import clar_allennlp.modules.static_vectors
import clar_allennlp.modules.transformer_embedder  # noqa: F401
