"""Answers in the shape that the `srl_bert` model of allennlp-models gave them."""

from typing import Any

from clar_allennlp.corpus import Frame, Sentence, sentence_to_json
from clar_allennlp.decoding.stretches import stretches


def to_srl_bert(sentence: Sentence) -> dict[str, Any]:
    """
    Return a labelled sentence as `verbs` and `words`, beside the other keys of its input.

    Each of `verbs` has the predicate's word as `verb`, one BIO tag for each word as `tags`, and
    the sentence with its spans in brackets as `description`.
    """
    words = sentence_to_json(sentence)["words"]  # with their accents as they were given
    verbs = [_verb(words, frame) for frame in sentence.frames]
    others = {key: value for key, value in sentence.extra.items() if key not in ("verbs", "words")}
    return {"verbs": verbs, "words": words, **others}


def _verb(words: list[str], frame: Frame) -> dict[str, Any]:
    tags, parts = [], []
    for stretch in stretches(words, frame):
        label = "V" if stretch.is_predicate else stretch.label
        if label:
            tags += [f"B-{label}", *[f"I-{label}"] * (stretch.size - 1)]
        else:
            tags += ["O"] * stretch.size
        parts.append(f"[{label}: {stretch.text}]" if label else stretch.text)
    return {"verb": words[frame.predicate], "description": " ".join(parts), "tags": tags}
