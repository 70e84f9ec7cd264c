import subprocess
import sys
import textwrap
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clar_allennlp.text.requests import parse_requests


def read(text, language="en", input_format="text"):
    lines = enumerate(text.split("\n"), 1)
    return [request.to_json() for request in parse_requests("in", lines, language, input_format)]


def split(text, language="en"):
    return " | ".join(" ".join(record["words"]) for record in read(text, language))


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["He left.", '"I go," she said.']),
        ("en", ['"I go.', "You stay.", 'He left," she said.']),
        ("en", ['"Go!" she said.', "Dr. Li and J. Smith went (to No. 5).", "Why?"]),
        ("en", ["I said no.", "See http://a.org/b?c=D.", "It ended.", "2003 was worse."]),
        ("en", ["he left.", "then we did."]),
        ("en", ["1. Open the door.", "2. Go in."]),
        ("de", ["Er ging.", "„Ich gehe“, sagte sie.", "»Gut«, sagte er."]),
        ("de", ["Im 8. Jahrhundert kam z. B. Karl, der König war.", "Das war 1990.", "Gut."]),
        ("es", ["Vino el Sr. Gil.", "¿Qué?", "¡Sí!"]),
        ("fi", ["Hän osti 3. toukokuuta auton.", "”Menen”, hän sanoi."]),
        ("fr", ["M. Dupont part.", "« Je viens. »", "Elle rit."]),
        ("hr", ["Radio je 2010. i 2011. godine.", "Došao je dr. Ivo."]),
        ("no", ["Han så f.eks. Oslo kl. 5 i dag.", "Ja."]),
        ("km", ["ខ្ញុំទៅ។", "គាត់មក។"]),
    ],
)
def test_sentences(language, sentences):
    assert [record["text"] for record in read(" ".join(sentences), language)] == sentences


def test_chinese_quotation_marks_go_with_what_they_quote():
    sentences = ["他走了。", "“我去，”她说。", "「好。」", '"不行。"', "他笑了！"]
    assert [record["text"] for record in read("".join(sentences), "zh")] == sentences


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("en", "I don't, can’t and cannot.", "I do n't , ca n’t and can not ."),
        ("en", "The U.S. firm's well-known e-mail", "The U.S. firm 's well - known e-mail"),
        ("en", "Pay $3,000.50 at 10:30...", "Pay $ 3,000.50 at 10:30 ..."),
        ("en", "(Ask a.b@c.org or www.c.org/a-b.)", "( Ask a.b@c.org or www.c.org/a-b . )"),
        ("en", "He does n't , 'd he ?", "He does n't , 'd he ?"),
        ("de", "Die U-Bahn hat Ein- und Ausgänge.", "Die U-Bahn hat Ein- und Ausgänge ."),
        ("fi", "EU:n 3. kokous 2010:ssä.", "EU:n 3. kokous 2010:ssä ."),
        ("fr", "Qu'a-t-il dit aujourd'hui de l’eau ?", "Qu' a -t-il dit aujourd'hui de l’ eau ?"),
        ("it", "Dell'acqua c'è.", "Dell' acqua c' è ."),
        ("zh", "他們發現了問題。", "他們 發現 了 問題 。"),
        (
            "zh",
            "它位於東部，因為我認為它成為了首都。",
            "它 位 於 東部 ， 因為 我 認為 它 成 為 了 首都 。",
        ),
        ("ja", "私は学校に行く。", "私 は 学校 に 行く 。"),
        ("th", "ฉันกินข้าว", "ฉัน กิน ข้าว"),
    ],
)
def test_words(language, text, words):
    assert split(text, language) == words


@pytest.mark.parametrize("language", ["zh", "zho", "cmn", "yue", "zh-Hant", "ZH_gsd", "chinese"])
def test_every_name_of_chinese_gives_words(language):
    assert split("我喜欢北京。", language) == "我 喜欢 北京 。"


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("jpn", "私は学校に行く"),
        ("km", "ខ្ញុំទៅសាលារៀន"),
        ("my", "သူကျောင်းသွားတယ်"),
        ("lo", "ຂ້ອຍໄປໂຮງຮຽນ"),
    ],
)
def test_scripts_without_spaces_give_neither_letters_nor_whole_clauses(language, text):
    words = split(text, language).split()
    assert 3 <= len(words) <= 5 < len(text)


PROSE = (
    "When the rain had stopped, the teacher gave Mary and John a book about the history of "
    'London. "Read it by Monday," she said. Dr. Li, who had come from the U.S. in May, laughed. '
    "Nobody in Class Seven Had Ever Finished It."
)


@pytest.mark.parametrize("width", range(20, 130, 4))
def test_wrapped_text_gives_the_same_sentences(width):
    assert split("Part One\n" + textwrap.fill(PROSE, width)) == "Part One | " + split(PROSE)


@pytest.mark.parametrize(
    "lines",
    [
        ["A long walk", "She left the house at seven.", "He stayed", "Nobody called her back."],
        ["Prices rise again in May", "Mayor opens the new bridge", "Team wins its third title"],
        ["the dog barks", "the cat sleeps on the mat", "nobody cares"],
        ["he came from the U.S.", "she did not .", "they met ."],
        [*["She left the house at seven."] * 5, "thanks", "please call back."],
        ["We need these things today:", "- some eggs", "- a loaf."],
    ],
)
def test_a_sentence_or_a_heading_on_each_line(lines):
    assert [record["text"] for record in read("\n".join(lines))] == lines


def test_a_sentence_runs_on_over_a_line_break_but_not_over_a_blank_line():
    assert split("She gave\nhim all the books that she had.") == split(
        "She gave him all the books that she had."
    )
    assert split("She gave\n\nhim a book.") == "She gave | him a book ."


def test_wrapped_paragraphs_among_many_short_ones():
    paragraphs = [*['"Yes."', '"No."'] * 10, PROSE] * 2
    wrapped = "\n".join(textwrap.fill(paragraph, 52) for paragraph in paragraphs)
    assert split(wrapped) == " | ".join(map(split, paragraphs))


def test_a_long_text_without_blank_lines_is_read_in_parts_that_end_with_sentences():
    records = read(textwrap.fill(" ".join([PROSE] * 300), 72))
    assert " | ".join(" ".join(r["words"]) for r in records) == " | ".join([split(PROSE)] * 300)


PARTS = [*"aZ3é我。.!?\"“”„»(),-'’:/@ \t\n\u0301\u00a0😀", "http://", "n't", "Dr.", "\n\n"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from(PARTS), max_size=40).map("".join),
    st.sampled_from(["en", "de", "fr", "zh"]),
    st.sampled_from(["text", "lines"]),
)
def test_no_character_is_lost_and_offsets_point_into_the_text(text, language, input_format):
    records = read(text, language, input_format)
    assert "".join(word for r in records for word in r["words"]) == "".join(text.split())
    for record in records:
        rest = "\n".join(text.split("\n")[record["line"] - 1 :])[record["start"] :]
        assert rest.startswith(record["text"])
        assert [rest[start:end] for start, end in record["offsets"]] == record["words"]


def test_decomposed_accents_change_no_boundary():
    text = "Él pidió café. ¿Qué tomó Mª José después? Volvió. 2003 acabó."
    assert normalize("NFC", split(normalize("NFD", text), "es")) == split(text, "es")


def test_splitting_text_imports_no_large_library():
    code = (
        "import sys; from clar_allennlp.text.requests import make_request; "
        "make_request('She left. 他走了。', 'en'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "icu4py" in loaded
    assert not {"torch", "allennlp", "spacy"} & set(loaded)
