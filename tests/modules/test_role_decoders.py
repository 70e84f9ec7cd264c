import torch

from clar_allennlp.modules.role_decoders import BestLabelDecoder, ConstrainedDecoder

# Three words and padding, over the labels null, 1 and 2.
LOGITS = torch.tensor([[[0.0, 3, 2], [0, 4, -9], [0, -9, -0.2], [0, 9, 9]]])
MASK = torch.tensor([[True, True, True, False]])


def labels(decoder):
    return [(decision.word, decision.label) for decision in decoder(LOGITS, MASK)]


def test_best_label():
    assert labels(BestLabelDecoder(null=0)) == [(0, 1), (1, 1)]


def test_a_role_that_training_never_repeated_goes_to_its_likeliest_word():
    decoder = ConstrainedDecoder(labels=3, null=0)
    decoder.observe(torch.tensor([[1, 2, 2, -100], [1, 0, 0, 0]]))
    assert labels(decoder) == [(0, 2), (1, 1), (2, 2)]


def test_a_role_that_training_repeated_may_repeat():
    decoder = ConstrainedDecoder(labels=3, null=0, recall_bias=0)
    decoder.observe(torch.tensor([[1, 1, 2]]))
    assert labels(decoder) == [(0, 1), (1, 1)]
