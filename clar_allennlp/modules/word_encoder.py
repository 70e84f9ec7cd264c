"""Runs a Hugging Face encoder over sentences of any length, and gives a vector for each word."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import nullcontext

import numpy
import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from clar_allennlp.compat.encoders import load_encoder, load_tokenizer, special_tokens
from clar_allennlp.compat.hub import encoder_folder
from clar_allennlp.compat.onednn import quick_linear_layers
from clar_allennlp.files.identity import folder_identity, remembered_digest
from clar_allennlp.text.pieces import Pieces, PieceSplitter
from clar_allennlp.text.windows import Windows

# The pieces in a batch, and how many of them may be padding. Small batches already keep a CPU
# busy, and without padding a sentence's vectors don't depend on its neighbours.
_FROZEN_CPU_BATCH, _CPU_BATCH, _ACCELERATOR_BATCH = (512, 0), (512, 25), (16_384, 16_384)


class WordEncoder(torch.nn.Module):
    """
    Gives each word the mean of its pieces' vectors in the highest layer that is loaded.

    # Parameters

    source : The name of a Hugging Face encoder, or its folder.
    layers : How many of its layers to load and run. By default, two thirds.
    prefix_space : As for `load_tokenizer`.
    """

    def __init__(self, source: str, layers: int | None = None, prefix_space: bool = True) -> None:
        super().__init__()
        self.source = source
        # Taken before loading, so that a change during it shows later as another identity.
        self.files_identity = folder_identity(encoder_folder(source, weights=False))
        self.transformer = load_encoder(source, layers)
        self.tokenizer = load_tokenizer(source, prefix_space)
        self.splitter = PieceSplitter(self.tokenizer.backend_tokenizer, self.tokenizer.unk_token_id)
        self.width: int = self.transformer.config.hidden_size
        prefix, suffix = special_tokens(self.tokenizer)
        # RoBERTa's position table has two rows that it never uses.
        positions = getattr(self.transformer.config, "max_position_embeddings", 512) - 2
        size = min(positions, self.tokenizer.model_max_length, 512) - len(prefix) - len(suffix)
        self.windows = Windows(prefix, suffix, size, self.tokenizer.pad_token_id or 0)

    def weights_digest(self) -> bytes:
        """Returns a hash of the loaded weights."""
        digest = hashlib.sha256()
        for _, parameter in sorted(self.transformer.named_parameters()):
            digest.update(parameter.detach().cpu().contiguous().numpy().data)
        return digest.digest()

    def pretrained_digest(self) -> bytes:
        """Returns `weights_digest` of untrained weights, which is remembered for their files."""
        size = sum(weight.numel() * weight.element_size() for weight in self.parameters())
        identity = self.files_identity and self.files_identity + self.settings()
        return bytes.fromhex(remembered_digest(identity, size, lambda: self.weights_digest().hex()))

    def settings(self) -> str:
        """Describes all that decides the output, other than the weights and the input."""
        config = self.transformer.config.to_dict()
        config.pop("_name_or_path", None)
        versions = [torch.__version__, transformers.__version__]
        return json.dumps([config, versions, self.windows], sort_keys=True, default=str)

    def forward(self, piece_ids: torch.Tensor, piece_counts: torch.Tensor) -> torch.Tensor:
        """
        # Parameters

        piece_ids : (sentences, pieces), without special tokens.
        piece_counts : (sentences, words), how many pieces each word has; 0 for padding.

        # Returns

        The words' vectors as (sentences, words, width), with zeros for padding.
        """
        weight = next(self.transformer.parameters())
        device = weight.device
        rows = zip(piece_ids.cpu().numpy(), piece_counts.sum(1).tolist(), strict=True)
        sentences = [ids[:length] for ids, length in rows]
        budget = _CPU_BATCH if weight.requires_grad else _FROZEN_CPU_BATCH
        if device.type != "cpu":
            budget = _ACCELERATOR_BATCH
        counts = piece_counts.flatten().to(device)
        word_of_piece = torch.repeat_interleave(counts)
        sums = torch.zeros(len(counts), self.width, device=device)
        for batch in self.windows.batches(sentences, *budget):
            ids, mask, kept, places = (torch.from_numpy(array).to(device) for array in batch)
            states = self.piece_states(ids, mask).flatten(0, 1)
            sums.index_add_(0, word_of_piece[places], states.index_select(0, kept).float())
        return (sums / counts.clamp(min=1)[:, None]).view(*piece_counts.shape, self.width)

    def piece_states(self, ids: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        """Encodes (windows, length) as (windows, length, width). This is what gets exported."""
        return self.transformer(input_ids=ids, attention_mask=mask)[0]

    def frozen(
        self,
        piece_ids: torch.Tensor,
        piece_counts: torch.Tensor,
        dtype: torch.dtype = torch.float32,
    ) -> torch.Tensor:
        """
        Does what `forward` does, more quickly, for an encoder whose weights never change. On a
        CPU, its linear layers multiply in `dtype`.
        """
        device = next(self.transformer.parameters()).device
        quick = quick_linear_layers(self, dtype) if device.type == "cpu" else nullcontext()
        # Free of autocast, so that training and prediction agree.
        with torch.no_grad(), torch.autocast(device.type, enabled=False), quick:
            return self(piece_ids, piece_counts)

    def encode(
        self, sentences: Sequence[Pieces], dtype: torch.dtype = torch.float32
    ) -> list[numpy.ndarray]:
        """Runs `frozen` on sentences of similar length, and returns (words, width) for each."""
        ids, counts = (
            pad_sequence([torch.as_tensor(row) for row in rows], batch_first=True)
            for rows in zip(*sentences, strict=True)
        )
        rows = zip(self.frozen(ids, counts, dtype).cpu().numpy(), sentences, strict=True)
        return [words[: len(sentence.counts)] for words, sentence in rows]
