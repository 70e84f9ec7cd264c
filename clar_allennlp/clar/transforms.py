"""Maps that carry a target label's vector towards its source label's."""

import torch
from allennlp.common import Registrable


class Transform(torch.nn.Module, Registrable):
    """
    Maps the target head's rows to the space of the source head's, before the penalty compares them.

    A subclass is constructed with the heads' `width` if it takes one, and its `forward` maps a
    tensor of shape (labels, width) to another of that shape. Its parameters have an optimizer of
    their own, and are no part of the model.
    """

    default_implementation = "affine"


@Transform.register("affine")
class AffineTransform(Transform):
    """
    Computes the paper's Ψv + b, which starts as the identity.

    # Parameters

    width : The length of a head's rows. The callback gives it.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.psi = torch.nn.Parameter(torch.eye(width))
        self.b = torch.nn.Parameter(torch.zeros(width))

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(vectors, self.psi, self.b)


@Transform.register("identity")
class IdentityTransform(Transform):
    """Leaves the rows as they are, so that the penalty pulls the paired rows together."""

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return vectors
