import numpy

from clar_allennlp.alignment.pair import SentencePair
from clar_allennlp.alignment.word_links import link_words, word_cosines
from clar_allennlp.corpus import Frame, Sentence

NO_PREDICATES = SentencePair(Sentence([]), Sentence([]))


def test_neither_a_languages_offset_nor_an_outlying_dimension_decides():
    generator = numpy.random.default_rng(1)
    meanings = generator.normal(size=(10, 300))
    source, target = (meanings + generator.normal(size=(10, 300)) for _ in range(2))
    source += 5 * generator.normal(size=300)
    source[:, 0], target[:, 0] = 100 * generator.normal(size=(2, 10))
    links = link_words(NO_PREDICATES, word_cosines(source, target[::-1]))
    assert links == [(word, 9 - word) for word in range(10)]


def test_a_weak_link_counts_inside_a_linked_phrase():
    cosines = numpy.zeros((20, 20))
    cosines[10, 10] = 0.1
    assert link_words(NO_PREDICATES, cosines) == []
    cosines[9, 9] = cosines[11, 11] = 0.6
    assert link_words(NO_PREDICATES, cosines) == [(9, 9), (10, 10), (11, 11)]


def test_two_predicates_need_less_to_be_linked():
    cosines = numpy.zeros((5, 5))
    pair = SentencePair(Sentence(["w"] * 5, [Frame(1)]), Sentence(["w"] * 5, [Frame(3)]))
    assert (link_words(NO_PREDICATES, cosines), link_words(pair, cosines)) == ([], [(1, 3)])


def test_sentences_of_one_word():
    assert link_words(NO_PREDICATES, word_cosines(*numpy.ones((2, 1, 8)))) == [(0, 0)]
