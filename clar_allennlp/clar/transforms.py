"""Maps that carry a target label's vector towards its source label's."""

import torch
from allennlp.common import Registrable


class Transform(torch.nn.Module, Registrable):
    """Constructed with the heads' `width`. Maps (labels, width) to (labels, width)."""

    default_implementation = "affine"


@Transform.register("affine")
class AffineTransform(Transform):
    """The paper's Ψv + b, starting as the identity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.psi = torch.nn.Parameter(torch.eye(width))
        self.b = torch.nn.Parameter(torch.zeros(width))

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(vectors, self.psi, self.b)


@Transform.register("identity")
class IdentityTransform(Transform):
    """Can absorb none of the penalty, which then pulls the paired vectors themselves together."""

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return vectors
