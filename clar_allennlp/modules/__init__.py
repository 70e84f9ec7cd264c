"""Embedders, role encoders and the layers that decide senses, predicates and heads."""
