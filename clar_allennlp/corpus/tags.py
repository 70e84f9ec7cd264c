"""What a part-of-speech tag says of a predicate, in UD and in CoNLL-2009's tag sets."""

from clar_allennlp.corpus.sentence import Sentence

VERBAL, NOMINAL, ADJECTIVAL, OTHER = "V", "N", "A", "other"


def predicate_kind(sentence: Sentence, word: int) -> str:
    """
    Return VERBAL, NOMINAL, ADJECTIVAL or OTHER for the word at this position. The gold tag goes
    before the predicted one, and a word without either counts as a verb.
    """
    tags = sentence.pos or sentence.predicted_pos
    tag = tags[word].upper() if tags else "_"
    if tag.startswith("V") or tag in ("AUX", "MD", "_"):
        return VERBAL
    if tag.startswith(("N", "PROPN")) and tag != "NUM":
        return NOMINAL
    return ADJECTIVAL if tag.startswith(("ADJ", "JJ")) or tag == "A" else OTHER


def tagged_verbs(sentence: Sentence) -> list[int] | None:
    """Return the positions of the words with a full verb's tag, or None if there are no tags."""
    tags = sentence.pos or sentence.predicted_pos
    if tags is None:
        return None
    return [word for word, tag in enumerate(tags) if tag.startswith(("V", "v"))]
