"""Files that are out of step, and single pairs that are no translations."""

import random
import re

import pytest

from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.bitext.aligning import align
from clar_allennlp.bitext.projecting import project
from clar_allennlp.cli.main import main
from clar_allennlp.corpus import Argument, Frame, Sentence, read_corpus, write_corpus
from clar_allennlp.files import UserError
from clar_allennlp.inference.word_linker import WordLinker
from tests.alignment.pairs import write_pairs
from tests.shared_data import SHARED_DATA, needs_shared_data
from tests.stand_ins import sample_words, write_stand_in_bert


def clause(words):
    return Sentence(words, [Frame(1, "do.01", [Argument("A0", 0)])])


def shifted(sentences, start, by=1):
    """As many sentences, of which `by` have gone from `start` to the end."""
    return [*sentences[:start], *sentences[start + by :], *sentences[start : start + by]]


def near(error):
    return int(re.search(r"near sentence ([\d,]+)", str(error.value))[1].replace(",", ""))


def of_related_lengths(count):
    generator = random.Random(1)
    lengths = [generator.lognormvariate(2.8, 0.5) for _ in range(count)]
    return [
        [
            clause(["word"] * (2 + int(ratio * n * generator.lognormvariate(0, 0.12))))
            for n in lengths
        ]
        for ratio in (1, 0.6)
    ]


def linked_files(folder, sources, targets, extension="conll09"):
    pairs = [SentencePair(*both, [(0, 0), (1, 1)]) for both in zip(sources, targets, strict=True)]
    source, target, _, links = write_pairs(folder, pairs, extension)
    return {"source": source, "target": target, "links": links}


@pytest.mark.parametrize(
    ("size", "start", "by", "extension"),
    [(50, 0, 1, "conll09"), (50, 25, 1, "jsonl"), (50, 25, 4, "conllu"), (700, 600, 1, "conll09")],
)
def test_lengths_show_a_shift_though_links_are_given(tmp_path, size, start, by, extension):
    sources, targets = of_related_lengths(size)
    assert len(project(**linked_files(tmp_path, sources, targets, extension))) == size
    files = linked_files(tmp_path, sources, shifted(targets, start, by), extension)
    for function in align, project:
        with pytest.raises(UserError, match="out of step") as error:
            function(**files, output=tmp_path / "out.jsonl")
        assert abs(near(error) - start - 1) <= 3
        line = list(read_corpus(files["target"]))[near(error) - 1].line
        assert f"target.{extension}:{line})" in str(error.value)
    assert not (tmp_path / "out.jsonl").exists()


def test_stretches_can_be_skipped_or_kept(tmp_path):
    sources, targets = of_related_lengths(700)
    targets[100:200], targets[480:540] = shifted(targets[100:200], 0), shifted(targets[480:540], 0)
    files = linked_files(tmp_path, sources, targets)
    aligned = align(**files, mismatches="skip")
    empty = {number for number, record in enumerate(aligned) if not record["pairs"]}
    assert len(empty ^ {*range(100, 200), *range(480, 540)}) < 8
    assert aligned.summary["untranslated"] == len(empty)
    assert align(**files, mismatches="keep").summary["pairs"] == 700


def test_a_missing_sentence_is_located(tmp_path):
    sources, targets = of_related_lengths(80)
    write_corpus(sources, tmp_path / "source.conll09")
    del targets[40]
    (tmp_path / "target").write_text("".join(" ".join(s.words) + "\n" for s in targets))
    with pytest.raises(UserError, match="has 79; they seem to part near") as error:
        project(tmp_path / "source.conll09", tmp_path / "target")
    assert abs(near(error) - 41) <= 3


@needs_shared_data
@pytest.mark.parametrize("language", ["zh", "fi"])
def test_the_lengths_of_real_translations(tmp_path, language):
    sources, targets = (
        [clause(s.words) for s in read_corpus(SHARED_DATA / f"parallel/pud.{name}.conllu.gz")]
        for name in ("en", language)
    )
    assert len(project(**linked_files(tmp_path, sources, targets))) == 500
    with pytest.raises(UserError, match="out of step") as error:
        project(**linked_files(tmp_path, sources[:50], shifted(targets[:50], 20)))
    assert abs(near(error) - 21) <= 3


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """Wide enough for unrelated words to be unlike. A "translation" has the same words."""
    return write_stand_in_bert(tmp_path_factory.mktemp("wide_bert"), width=512)


def of_equal_lengths(count):
    """Sentences whose lengths tell nothing, and the same with their later words reversed."""
    generator, words = random.Random(1), [word for word in sample_words("en") if len(word) == 5]
    sentences = [generator.sample(words, 6) for _ in range(count)]
    return [*map(clause, sentences)], [clause(own[:2] + own[:1:-1]) for own in sentences]


def unlinked_files(folder, sources, targets):
    return [linked_files(folder, sources, targets)[side] for side in ("source", "target")]


@pytest.mark.parametrize(("start", "by"), [(0, 1), (25, 1), (44, 1), (25, 12)])
def test_an_encoder_shows_a_shift(tmp_path, encoder, start, by):
    sources, targets = of_equal_lengths(50)
    files = unlinked_files(tmp_path, sources, shifted(targets, start, by))
    with pytest.raises(UserError, match="out of step") as error:
        project(*files, encoder=encoder)
    assert near(error) == start + 1
    assert align(*files, encoder=encoder, mismatches="skip").summary["pairs"] == start


def test_a_shift_is_refused_before_the_whole_text_is_encoded(tmp_path, encoder, monkeypatch):
    generator, words = random.Random(1), sample_words("en")
    sentences = [clause(generator.sample(words, generator.randint(4, 24))) for _ in range(600)]
    monkeypatch.delattr(WordLinker, "link")
    with pytest.raises(UserError, match="to about sentence (59.|600) ") as error:
        align(*unlinked_files(tmp_path, sentences, shifted(sentences, 510)), encoder=encoder)
    assert near(error) == 511


def test_a_single_pair_that_is_no_translation_gets_nothing(tmp_path, encoder, capsys):
    sources, targets = of_equal_lengths(21)
    targets[7] = clause([*sources[7].words[:1], *targets.pop().words[1:]])  # one word in common
    files = unlinked_files(tmp_path, sources[:20], targets)
    aligned = align(*files, encoder=encoder, save_links=tmp_path / "saved")
    assert [number for number, record in enumerate(aligned) if not record["pairs"]] == [7]
    assert (aligned.summary["untranslated"], aligned.summary["first_untranslated"]) == (1, [8])
    assert (tmp_path / "saved").read_text().splitlines()[7] == ""
    unchecked = align(*files, encoder=encoder, mismatches="keep")
    assert all(pair.links for pair, _ in unchecked.with_sentences())
    for command in "align", "project":
        assert main([command, *files, "--encoder", encoder]) == 0
        printed = capsys.readouterr().err
        assert printed.startswith("19 ")
        assert "1 sentence pair(s) are no translations, and got nothing: 8\n" in printed


def test_a_file_of_one_pair(tmp_path, encoder):
    sources, targets = of_equal_lengths(2)
    for target, untranslated in zip(targets, [0, 1], strict=True):
        files = unlinked_files(tmp_path, sources[:1], [target])
        assert align(*files, encoder=encoder).summary["untranslated"] == untranslated


def test_repeated_pairs_are_translations_all_the_same(tmp_path, encoder):
    sources, targets = of_equal_lengths(1)
    assert (
        len(project(*unlinked_files(tmp_path, sources * 20, targets * 20), encoder=encoder)) == 20
    )
