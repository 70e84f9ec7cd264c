import unicodedata
from contextlib import suppress

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from clar_allennlp.corpus import (
    OUTPUT_FORMATS,
    Argument,
    Frame,
    Sentence,
    read_corpus,
    sentence_from_json,
    sentence_to_json,
    write_corpus,
)
from clar_allennlp.files import CorpusError, UserError
from tests.corpus.samples import (
    BLIND,
    CONLL2009,
    CONLLU,
    FINNISH,
    JSONL,
    MISC,
    UP1,
    UP2,
    UP2_MERGED,
    UP_ENGLISH,
)

quick = settings(derandomize=True, database=None, deadline=None, max_examples=60)

texts = st.sampled_from(["_", "#", '"', "Y", "V", "-", "1", "2", "a b", "{"]) | st.text(
    st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=4
).map(lambda text: unicodedata.normalize("NFC", text))


@st.composite
def sentences(draw):
    size = draw(st.integers(1, 5))
    positions = st.integers(0, size - 1)
    roles = st.builds(Argument, st.sampled_from(["A0", "A1", "AM-TMP", "a:b,c=%20"]), positions)
    frames = [
        Frame(word, "go.01", sorted(draw(st.lists(roles, max_size=3)), key=lambda a: a.head))
        for word in sorted(draw(st.sets(positions)))
    ]
    column = st.lists(texts, min_size=size, max_size=size)
    lemmas = draw(st.none() | column.filter(lambda cells: set(cells) != {"_"}))
    heads = draw(st.none() | st.tuples(*(st.integers(-1, n - 1) for n in range(size))).map(list))
    return Sentence(draw(column), frames, lemmas, lemmas, heads=heads, predicted_heads=heads)


@pytest.mark.parametrize("name", OUTPUT_FORMATS)
@quick
@given(corpus=st.lists(sentences(), min_size=1, max_size=3))
def test_what_is_written_is_read_back(tmp_path_factory, name, corpus):
    # Where an empty PRED column is all there is, the file counts as unannotated.
    assume(name in ("conllu", "jsonl") or any(sentence.frames for sentence in corpus))
    path = tmp_path_factory.getbasetemp() / "written"
    write_corpus(corpus, path, format=name)
    assert list(read_corpus(path)) == corpus


@pytest.mark.parametrize(
    "text", [CONLL2009, BLIND, UP_ENGLISH, UP1, UP2, UP2_MERGED, FINNISH, MISC, JSONL], ids=len
)
@quick
@given(data=st.data())
def test_a_damaged_file_gives_sound_sentences_or_an_error_with_a_place(
    read, tmp_path_factory, text, data
):
    words = CONLLU if text is UP2 else None
    pieces = st.sampled_from(["", "null", "-1", *'\t\n _|:-.019²Y#"[]{}\0'])
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        text = text[:start] + data.draw(pieces) + text[start + data.draw(st.integers(0, 3)) :]
    try:
        corpus = read(text, words)
    except CorpusError as error:
        assert error.line is not None or "no sentences" in error.cause
    else:  # reading JSON checks every position, length and tree
        assert [sentence_from_json(sentence_to_json(sentence)) for sentence in corpus] == corpus
        for name in OUTPUT_FORMATS:
            with suppress(UserError):  # but no other error
                write_corpus(corpus, tmp_path_factory.getbasetemp() / "again", format=name)
