"""Parallel text from end to end: reading both sides, labelling them, aligning and projecting."""
