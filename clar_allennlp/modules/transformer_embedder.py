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

logger = logging.getLogger(__name__)

_HALF_MAX = torch.finfo(torch.float16).max


@TokenEmbedder.register("transformer_words")
class TransformerWordEmbedder(TokenEmbedder):
    """
    Gives each word a vector from a Hugging Face encoder. It takes the `word_pieces` indexer's ids.

    A frozen encoder is kept out of the module tree, so that checkpoints and archives hold only
    a digest of its weights. Its vectors are cached from the first training step on: a model
    that only predicts writes nothing of its users' text to disk.

    # Parameters

    model_name : The encoder's name on the hub, or its folder.
    layers : How many of the encoder's layers to load and run. By default, two thirds.
    fine_tune : Train the encoder too. It is then part of checkpoints and archives.
    cache : Keep a frozen encoder's vectors on disk, for later epochs and later runs.
    serialization_dir : Given by AllenNLP. An archive may hold its own copy of the encoder.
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
        """
        # Parameters

        piece_ids : (sentences, pieces), without special tokens.
        piece_counts : (sentences, words), how many pieces each word has.
        mask : (sentences, words), false for padding.

        # Returns

        The words' vectors as (sentences, words, width).
        """
        if self.fine_tune:
            return self.encoder(piece_ids, piece_counts)
        if self.training and self._wants_cache and self._cache is None:
            self._cache = FeatureCache(self._digest.hex() + self.encoder.settings())
            logger.info("Caching the vectors of %s in %s", self._model_name, self._cache.path)
        if self._cache is None:
            return self._encode_frozen(piece_ids, piece_counts).float()
        return self._through_cache(self._cache, piece_ids, piece_counts).to(mask.device).float()

    def _encode_frozen(self, piece_ids: torch.Tensor, piece_counts: torch.Tensor) -> torch.Tensor:
        device = piece_ids.device
        if next(self.encoder.parameters()).device != device:
            self.encoder.to(device)
        # Rounded as the cache rounds, and free of autocast, so that training and prediction agree.
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            return self.encoder(piece_ids, piece_counts).clamp_(-_HALF_MAX, _HALF_MAX).half()

    def _through_cache(
        self, cache: FeatureCache, piece_ids: torch.Tensor, piece_counts: torch.Tensor
    ) -> torch.Tensor:
        """Encodes the sentences that the cache lacks, and returns all of them on the CPU."""
        rows = zip(piece_ids.cpu().numpy(), piece_counts.cpu().numpy(), strict=True)
        keys = [cache.key(ids[: counts.sum()], counts[counts > 0]) for ids, counts in rows]
        found = {key: vectors for key in keys if (vectors := cache.get(key)) is not None}
        if missing := {key: row for row, key in enumerate(keys) if key not in found}:
            new = list(missing.values())
            encoded = self._encode_frozen(piece_ids[new], piece_counts[new]).cpu().numpy()
            real = (piece_counts[new] > 0).cpu().numpy()
            fresh = {key: encoded[row, real[row]] for row, key in enumerate(missing)}
            cache.put(fresh)
            found.update(fresh)
        sentences = [torch.from_numpy(found[key]).view(-1, self.encoder.width) for key in keys]
        return pad_sequence(sentences, batch_first=True)

    def _refuse_other_weights(self, state: dict[str, torch.Tensor], prefix: str, *_: Any) -> None:
        stored = state.get(prefix + "digest")
        if stored is not None and bytes(stored.tolist()) != self._digest:
            raise ConfigurationError(
                f"The weights of {self._model_name} are not those that this model was trained on."
            )
