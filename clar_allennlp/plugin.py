"""Importing this module registers every component with AllenNLP."""

# ruff: noqa: F401
import clar_allennlp.inference.predictor
import clar_allennlp.training.parts
from clar_allennlp.compat.predict_command import hand_over_files

hand_over_files()
