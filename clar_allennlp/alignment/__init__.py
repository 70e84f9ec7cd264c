"""Predicate-argument alignment of parallel text (Wu and Palmer, 2015). Word links are its input."""
