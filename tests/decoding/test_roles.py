import numpy
import torch

from clar_allennlp.decoding.label_set import LabelSet
from clar_allennlp.decoding.lexicon import Lexicon
from clar_allennlp.decoding.roles import choose_arguments
from clar_allennlp.modules.role_decoders import ConstrainedDecoder, RoleDecoder

# Three words and padding, over the labels null, A and B.
LOGITS = numpy.array([[[0.0, 3, 2], [0, 4, -9], [0, -9, -0.2], [0, 9, 9]]])


def roles(decoder):
    single = tuple(decoder().nonzero().flatten().tolist())
    rules = {"single_roles": single, "recall_bias": decoder.recall_bias}
    labels = LabelSet("xx", ["_", "A", "B"], Lexicon([]), **rules)
    (arguments,) = choose_arguments(labels, LOGITS, numpy.array([3]))
    return [(argument.head, argument.role) for argument in arguments]


def test_best_label():
    assert roles(RoleDecoder(labels=3)) == [(0, "A"), (1, "A")]


def test_a_role_that_training_never_repeated_goes_to_its_likeliest_word():
    decoder = ConstrainedDecoder(labels=3)
    decoder.observe(torch.tensor([[1, 2, 2, -100], [1, 0, 0, 0]]))
    assert roles(decoder) == [(0, "B"), (1, "A"), (2, "B")]


def test_a_role_that_training_repeated_may_repeat():
    decoder = ConstrainedDecoder(labels=3, recall_bias=0)
    decoder.observe(torch.tensor([[1, 1, 2]]))
    assert roles(decoder) == [(0, "A"), (1, "A")]
