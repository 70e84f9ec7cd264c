"""Word vectors from any Hugging Face encoder, frozen and cached or fine-tuned."""

import logging
from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import TokenEmbedder
from torch.nn.utils.rnn import pad_sequence

from clar_allennlp.compat.encoders import encoder_source
from clar_allennlp.data.feature_cache import FeatureCache
from clar_allennlp.modules.word_encoder import WordEncoder
from clar_allennlp.text.pieces import Pieces

logger = logging.getLogger(__name__)

_HALF_MAX = torch.finfo(torch.float16).max


@TokenEmbedder.register("transformer_words")
class TransformerWordEmbedder(TokenEmbedder):
    """
    Embeds the output of the `word_pieces` indexer.

    A frozen encoder is kept out of the module tree, so that checkpoints and archives hold only
    a digest of its weights. Its vectors are cached from the first training step on: a model
    that only predicts writes nothing of its users' text to disk.

    # Parameters

    layers : How many of the encoder's layers to load and run. By default, two thirds.
    """

    def __init__(
        self,
        model_name: str,
        layers: Optional[int] = None,
        fine_tune: bool = False,
        cache: bool = True,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__()
        self._model_name = model_name
        self.fine_tune = fine_tune
        self._wants_cache = cache
        self._cache: FeatureCache | None = None
        encoder = WordEncoder(encoder_source(model_name, serialization_dir), layers)
        if fine_tune:
            self.encoder = encoder.train()
        else:
            self.__dict__["encoder"] = encoder.requires_grad_(False)
            self._digest = encoder.weights_digest()
            self.register_buffer("digest", torch.tensor(list(self._digest), dtype=torch.uint8))
            self._register_load_state_dict_pre_hook(self._refuse_other_weights)

    def get_output_dim(self) -> int:
        return self.encoder.width

    def forward(
        self, piece_ids: torch.Tensor, piece_counts: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        """(batch, pieces) and twice (batch, words) -> (batch, words, width)"""
        rows = zip(piece_ids.tolist(), piece_counts.tolist(), mask.sum(1).tolist(), strict=True)
        sentences = [Pieces(ids[: sum(counts)], counts[:length]) for ids, counts, length in rows]
        if self.fine_tune:
            return pad_sequence(self.encoder(sentences), batch_first=True)
        if self.training and self._wants_cache and self._cache is None:
            self._cache = FeatureCache(self._digest.hex() + self.encoder.settings())
            logger.info("Caching the vectors of %s in %s", self._model_name, self._cache.path)
        if self._cache is None:
            vectors = self._encode_frozen(sentences, mask.device)
        else:
            vectors = self._through_cache(self._cache, sentences, mask.device)
        return pad_sequence(vectors, batch_first=True).to(mask.device).float()

    def _encode_frozen(self, sentences: list[Pieces], device: torch.device) -> list[torch.Tensor]:
        if next(self.encoder.parameters()).device != device:
            self.encoder.to(device)
        # Rounded as the cache rounds, and free of autocast, so that training and prediction agree.
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            return [words.clamp(-_HALF_MAX, _HALF_MAX).half() for words in self.encoder(sentences)]

    def _through_cache(
        self, cache: FeatureCache, sentences: list[Pieces], device: torch.device
    ) -> list[torch.Tensor]:
        keys = [cache.key(*sentence) for sentence in sentences]
        found = {key: vectors for key in keys if (vectors := cache.get(key)) is not None}
        missing = {key: s for key, s in zip(keys, sentences, strict=True) if key not in found}
        if missing:
            encoded = self._encode_frozen(list(missing.values()), device)
            fresh = {key: words.cpu().numpy() for key, words in zip(missing, encoded, strict=True)}
            cache.put(fresh)
            found.update(fresh)
        return [torch.from_numpy(found[key]).view(-1, self.encoder.width) for key in keys]

    def _refuse_other_weights(self, state: dict[str, torch.Tensor], prefix: str, *_: Any) -> None:
        stored = state.get(prefix + "digest")
        if stored is not None and bytes(stored.tolist()) != self._digest:
            raise ConfigurationError(
                f"The weights of {self._model_name} are not those that this model was trained on."
            )
