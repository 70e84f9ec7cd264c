"""Sizes far above real data. They keep a wrong or damaged file from filling the memory."""

MAX_LINE_CHARACTERS = 1_000_000
MAX_SENTENCE_CHARACTERS = 20_000_000  # all the rows of one sentence in a tabular file
MAX_WORDS = 5_000
MAX_PREDICATES = 1_000
MAX_ARGUMENTS = 500  # of one predicate, in alignment


def over_limit(limit: int, things: str) -> str:
    """Returns the cause to report for a sentence with more than `limit` of `things`."""
    return f"the sentence has more than {limit:,} {things}, which is the limit"
