import torch

from clar_allennlp.modules.normaliser import Normaliser
from clar_allennlp.modules.syntax import kinships


def test_kinships_in_a_known_tree():
    #   0 is the root, with the children 1 and 2; 1 has 3 and 4; 3 has 5 and 6; 5 has 7; 6 has 8.
    parents = {1: 0, 2: 0, 3: 1, 4: 1, 5: 3, 6: 3, 7: 5, 8: 6, 9: 7}
    beliefs = torch.zeros(1, 10, 10)
    beliefs[0, list(parents), list(parents.values())] = 1
    (kin,) = kinships(beliefs, torch.tensor([0]), torch.tensor([5]), distant=True)
    # The predicate counts among its own siblings, and so on.
    expected = [[7], [3], [5, 6], [9], [3, 4], [1], [7, 8], [1, 2]]
    assert [column.nonzero().flatten().tolist() for column in kin.T] == expected


def test_the_normaliser_learns_from_the_first_words_and_ignores_padding():
    normaliser = Normaliser(input_dim=1, shrinkage=2, words=2)
    mask = torch.tensor([[True, True, False]])
    normaliser(torch.tensor([[[1.0], [5.0], [99.0]]]), mask)  # a mean of 3, a deviation of 2
    later = normaliser(torch.tensor([[[7.0], [7.0], [99.0]]]), mask)
    torch.testing.assert_close(later[mask], torch.tensor([[1.0], [1.0]]), atol=1e-3, rtol=0)
