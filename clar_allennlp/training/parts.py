"""Importing this module registers all that a training config can be built from."""

# ruff: noqa: F401
import clar_allennlp.clar.callback
import clar_allennlp.clar.fitted_start
import clar_allennlp.clar.soft_pairs
import clar_allennlp.data.batching
import clar_allennlp.models.parts
import clar_allennlp.training.cache_filling
import clar_allennlp.training.run_guards
import clar_allennlp.training.schedule
import clar_allennlp.training.shampoo
