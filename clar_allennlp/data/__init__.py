"""The dataset reader, its fields and indexers, and batching."""
