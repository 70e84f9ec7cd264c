"""The SRL model."""
