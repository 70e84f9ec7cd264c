"""
Predicate-argument alignment of parallel text (Wu and Palmer, 2015), in NumPy.

A sentence pair (`pair`) gets word links from a file (`links`) or from vectors (`word_links`).
`overlaps` measures how those join its arguments, `search` scores each two predicates, and
`assignment` pairs them. `aligner` runs that over a corpus and learns the probabilities in `model`.
`projection` uses the same links to carry roles over.
"""
