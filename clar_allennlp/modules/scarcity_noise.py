"""Keeps a model from learning a small corpus by heart."""

import torch
from allennlp.common import Registrable


class ScarcityNoise(torch.nn.Module, Registrable):
    """
    Heavy dropout on the word vectors of languages with fewer than `sentences` labelled sentences.

    # Parameters

    features : The share of each vector's numbers that fall back to the batch's mean.
    words : The share of words whose vector is dropped whole.
    """

    default_implementation = "dropout"

    def __init__(self, sentences: int = 2_000, features: float = 0.5, words: float = 0.1) -> None:
        super().__init__()
        self._sentences, self._features, self._words = sentences, features, words

    def forward(self, vectors: torch.Tensor, mask: torch.Tensor, sizes: list[int]) -> torch.Tensor:
        """(batch, words, width), where `sizes` gives the size of each sentence's corpus."""
        if not self.training or min(sizes) >= self._sentences:
            return vectors
        # A transformer has a few huge, constant numbers: dropping those would swamp the rest.
        mean = vectors[mask].mean(0).detach()
        kept = (torch.rand_like(vectors) >= self._features) / (1 - self._features)
        words = torch.rand(mask.shape, device=mask.device) >= self._words
        noisy = torch.addcmul(mean, vectors - mean, kept) * words[..., None]
        scarce = torch.tensor(sizes, device=mask.device) < self._sentences
        return torch.where(scarce[:, None, None], noisy, vectors)


ScarcityNoise.register("dropout")(ScarcityNoise)
