"""Takes out of the word vectors what says nothing about the single word."""

import torch
from allennlp.common import FromParams


class Normaliser(torch.nn.Module, FromParams):
    """
    Standardises each dimension, and then subtracts the sentence's mean.

    A few of a transformer's dimensions are far larger than the rest, and a sentence's mean mostly
    says which language it is in. With z = (x - mean) / deviation, a sentence of n words gives
    z - Σz / (n + shrinkage).

    # Parameters

    input_dim : The width of the word vectors, which the model gives.
    shrinkage : Keeps a short sentence from losing its few words' own content.
    words : The mean and the deviation are those of the first so many words of training.
    """

    words_seen: torch.Tensor
    mean: torch.Tensor
    mean_square: torch.Tensor

    def __init__(self, input_dim: int, shrinkage: float = 3.0, words: int = 20_000) -> None:
        super().__init__()
        self._shrinkage, self._words = shrinkage, words
        self.register_buffer("words_seen", torch.tensor(0))
        self.register_buffer("mean", torch.zeros(input_dim))
        self.register_buffer("mean_square", torch.ones(input_dim))

    def forward(self, vectors: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """Takes and returns (sentences, words, input_dim). `mask` is (sentences, words)."""
        if self.training and self.words_seen < self._words:
            self._observe(vectors[mask].detach().float())
        variance = (self.mean_square - self.mean**2).clamp(min=0)
        # The floor keeps a dimension that hardly varies from being blown up.
        scale = (variance + 1e-3 * variance.mean() + 1e-12).rsqrt()
        flags = mask[..., None].to(vectors.dtype)
        standard = (vectors - self.mean) * scale * flags
        return standard - standard.sum(1, True) / (flags.sum(1, True) + self._shrinkage)

    def _observe(self, words: torch.Tensor) -> None:
        self.words_seen += len(words)
        share = len(words) / int(self.words_seen)
        self.mean.lerp_(words.mean(0), share)
        self.mean_square.lerp_(words.square().mean(0), share)
