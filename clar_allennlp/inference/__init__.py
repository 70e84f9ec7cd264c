"""Labelling with a trained archive."""
