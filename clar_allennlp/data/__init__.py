"""From files and raw text to batches: the reader, its fields and indexers."""
