import pytest

from clar_allennlp.decoding.lexicon import Lexicon

LEXICON = Lexicon(
    [
        ("left", "leave", "leave.01"),
        ("leaves", "leave", "leave.02"),
        ("walked", "walk", "walk.01"),
        ("talked", "talk", "talk.01"),
        ("baked", "bake", "bake.01"),
        ("likes", "like", "like.01"),
    ]
)


@pytest.mark.parametrize(
    ("form", "lemma"),
    [("Left", "leave"), ("stalked", "stalk"), ("liked", "like"), ("bakes", "bake"), ("x", "x")],
)
def test_finds_a_lemma(form, lemma):
    assert LEXICON.lemmas_of(form) == [lemma]


def test_senses_are_those_seen_with_the_lemma():
    assert LEXICON.senses_of(["Leave", "unseen"]) == ["leave.01", "leave.02"]
