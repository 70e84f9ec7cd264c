"""A network's scores to frames: predicates, senses, roles and spans. NumPy, and no torch."""
