"""Raw text to sentences, words and pieces. Nothing here imports torch."""
