"""Keeps a model from learning a small corpus by heart."""

import torch
from allennlp.common import Registrable


class ScarcityNoise(torch.nn.Module, Registrable):
    """
    Puts heavy dropout on the word vectors of languages with few labelled sentences.

    # Parameters

    sentences : A language with fewer labelled sentences than this gets the noise.
    features : The share of each vector's numbers that fall back to the batch's mean.
    words : The share of words whose vector is dropped whole.
    """

    default_implementation = "dropout"

    def __init__(self, sentences: int = 2_000, features: float = 0.5, words: float = 0.1) -> None:
        super().__init__()
        self._sentences, self._features, self._words = sentences, features, words

    def forward(
        self, vectors: torch.Tensor, mask: torch.Tensor, corpus_size: torch.Tensor
    ) -> torch.Tensor:
        """
        Adds the noise, if the language has few sentences.

        # Parameters

        vectors : (sentences, words, width), all in one language.
        mask : (sentences, words), false for padding.
        corpus_size : A scalar on the CPU, the number of that language's labelled sentences.

        # Returns

        The vectors in the same shape, with noise only in training.
        """
        if not self.training or corpus_size >= self._sentences:
            return vectors
        # A transformer has a few huge, constant numbers: dropping those would swamp the rest.
        mean = vectors[mask].mean(0).detach()
        kept = (torch.rand_like(vectors) >= self._features) / (1 - self._features)
        words = torch.rand(mask.shape, device=mask.device) >= self._words
        return torch.addcmul(mean, vectors - mean, kept) * words[..., None]


ScarcityNoise.register("dropout")(ScarcityNoise)
