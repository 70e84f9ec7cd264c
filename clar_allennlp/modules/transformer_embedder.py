"""Word vectors from any Hugging Face encoder, frozen and cached or fine-tuned."""

import logging
from collections.abc import Sequence
from typing import Any, Optional

import numpy
import torch
from allennlp.common import Tqdm
from allennlp.common.checks import ConfigurationError
from allennlp.modules import TokenEmbedder
from torch.nn.utils.rnn import pad_sequence

from clar_allennlp.compat.onednn import has_quick_bf16
from clar_allennlp.data.feature_cache import FeatureCache
from clar_allennlp.data.stored_encoders import encoder_source, keep_for_the_archive
from clar_allennlp.files.unpacking import is_from_first_release
from clar_allennlp.modules.word_encoder import WordEncoder
from clar_allennlp.text.pieces import Pieces
from clar_allennlp.text.similar_lengths import similar_lengths

logger = logging.getLogger(__name__)

_HALF_MAX = torch.finfo(torch.float16).max
_PIECES_AT_ONCE = 4_000


def in_half_precision(vectors: torch.Tensor) -> torch.Tensor:
    """Rounds as the cache does, so that a model sees the same vectors with and without it."""
    return vectors.clamp(-_HALF_MAX, _HALF_MAX).half()


@TokenEmbedder.register("transformer_words")
class TransformerWordEmbedder(TokenEmbedder):
    """
    Gives each word a vector from a Hugging Face encoder. It takes the `word_pieces` indexer's ids.

    A frozen encoder is kept out of the module tree, so that checkpoints and archives hold only
    a digest of its weights. Its vectors are cached from the first training step on: a model
    that only predicts writes nothing of its users' text to disk.

    On a CPU that has bf16, a frozen encoder uses it for training steps, where its error is far
    below that of dropout. Validation and prediction always get vectors computed in fp32.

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
        self.model_name = model_name
        self.fine_tune = fine_tune
        self._wants_cache = cache
        self._is_caching = False
        self._caches: dict[torch.dtype, FeatureCache] = {}
        source = encoder_source(model_name, serialization_dir, frozen=not fine_tune)
        encoder = WordEncoder(source, layers, not is_from_first_release(serialization_dir))
        if fine_tune:
            keep_for_the_archive(model_name, serialization_dir)
            self.encoder = encoder.train()
        else:
            self.__dict__["encoder"] = encoder.requires_grad_(False)
            self._digest = encoder.pretrained_digest()
            self.register_buffer("digest", torch.tensor(list(self._digest), dtype=torch.uint8))
            self._register_load_state_dict_pre_hook(self._refuse_other_weights)

    def get_output_dim(self) -> int:
        return self.encoder.width

    def weights_digest(self) -> bytes:
        """Returns a hash of the encoder's present weights."""
        return self.encoder.weights_digest() if self.fine_tune else self._digest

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
        self._is_caching |= self.training and self._wants_cache
        rows = zip(piece_ids.tolist(), piece_counts.tolist(), mask.sum(1).tolist(), strict=True)
        sentences = [Pieces(ids[: sum(counts)], counts[:length]) for ids, counts, length in rows]
        dtype = self._move_to(mask.device, self.training)
        if self._is_caching:
            vectors = self._through_cache(sentences, dtype)
        else:
            vectors = self._encode(sentences, dtype)
        words = [torch.from_numpy(own).view(-1, self.encoder.width) for own in vectors]
        return pad_sequence(words, batch_first=True).to(mask.device).float()

    def fill_cache(
        self, sentences: Sequence[Sequence[str]], device: torch.device, for_training: bool
    ) -> None:
        """
        Encodes the sentences that the cache lacks, in batches of one length, with a progress bar.

        # Parameters

        sentences : The words of each sentence.
        device : Where the encoder is to run.
        for_training : Whether training steps will ask for them, or else validation.
        """
        if self.fine_tune or not self._wants_cache or not sentences:
            return
        self._is_caching = True
        dtype = self._move_to(device, for_training)
        cache = self._cache(dtype)
        split = {cache.key(*pieces): pieces for pieces in map(self.encoder.splitter, sentences)}
        missing = [pieces for key, pieces in split.items() if cache.get(key) is None]
        if not missing:
            return
        lengths = {index: len(pieces.ids) for index, pieces in enumerate(missing)}
        purpose = "training" if for_training else "validation"
        title = f"encoding {len(missing):,} sentences for {purpose}"
        with Tqdm.tqdm(desc=title, total=sum(lengths.values()), unit="piece") as progress:
            for batch in similar_lengths(lengths, _PIECES_AT_ONCE):
                self._through_cache([missing[index] for index in batch], dtype)
                progress.update(sum(lengths[index] for index in batch))
                if cache.get(cache.key(*missing[batch[0]])) is None:
                    break  # the cache can't be written

    def _move_to(self, device: torch.device, for_training: bool) -> torch.dtype:
        """Puts the frozen encoder on the device, and returns the precision to run it in."""
        if next(self.encoder.parameters()).device != device:
            self.encoder.to(device)
        is_rough = for_training and device.type == "cpu" and has_quick_bf16()
        return torch.bfloat16 if is_rough else torch.float32

    def _cache(self, dtype: torch.dtype) -> FeatureCache:
        if dtype not in self._caches:
            cache = FeatureCache(f"{self._digest.hex()} {dtype} {self.encoder.settings()}")
            logger.info("Caching the vectors of %s in %s", self.model_name, cache.path)
            self._caches[dtype] = cache
        return self._caches[dtype]

    def _encode(self, sentences: list[Pieces], dtype: torch.dtype) -> list[numpy.ndarray]:
        encoded = (torch.from_numpy(words) for words in self.encoder.encode(sentences, dtype))
        return [in_half_precision(words).numpy() for words in encoded]

    def _through_cache(self, sentences: list[Pieces], dtype: torch.dtype) -> list[numpy.ndarray]:
        """Encodes and stores the sentences that the cache lacks, and returns all of them."""
        cache = self._cache(dtype)
        keys = [cache.key(*sentence) for sentence in sentences]
        found = {key: vectors for key in keys if (vectors := cache.get(key)) is not None}
        missing = {key: own for key, own in zip(keys, sentences, strict=True) if key not in found}
        if missing:
            fresh = dict(zip(missing, self._encode(list(missing.values()), dtype), strict=True))
            cache.put(fresh)
            found.update(fresh)
        return [found[key] for key in keys]

    def _refuse_other_weights(self, state: dict[str, torch.Tensor], prefix: str, *_: Any) -> None:
        stored = state.get(prefix + "digest")
        if stored is not None and bytes(stored.tolist()) != self._digest:
            raise ConfigurationError(
                f"The weights of {self.model_name} are not those that this model was trained on."
            )
