"""Runs a Hugging Face encoder over sentences of any length, and gives a vector for each word."""

import hashlib
import json

import torch
import transformers

from clar_allennlp.compat.encoders import load_encoder, load_tokenizer, special_tokens
from clar_allennlp.text.windows import Windows

# Small batches waste little on padding, and already keep a CPU's matrix units busy.
_CPU_BATCH, _ACCELERATOR_BATCH = (512, 25), (16_384, 16_384)  # pieces in all, and of padding


class WordEncoder(torch.nn.Module):
    """
    Gives each word the mean of its pieces' vectors in the highest layer that is loaded.

    # Parameters

    source : The name of a Hugging Face encoder, or its folder.
    layers : How many of its layers to load and run. By default, two thirds.
    """

    def __init__(self, source: str, layers: int | None = None) -> None:
        super().__init__()
        self.transformer = load_encoder(source, layers)
        self.tokenizer = load_tokenizer(source)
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
        device = next(self.transformer.parameters()).device
        rows = zip(piece_ids.cpu().numpy(), piece_counts.sum(1).tolist(), strict=True)
        sentences = [ids[:length] for ids, length in rows]
        budget = _CPU_BATCH if device.type == "cpu" else _ACCELERATOR_BATCH
        counts = piece_counts.flatten().to(device)
        word_of_piece = torch.repeat_interleave(counts)
        sums = torch.zeros(len(counts), self.width, device=device)
        for batch in self.windows.batches(sentences, *budget):
            ids, mask, kept, places = (torch.from_numpy(array).to(device) for array in batch)
            states = self.transformer(input_ids=ids, attention_mask=mask)[0].flatten(0, 1)
            sums.index_add_(0, word_of_piece[places], states.index_select(0, kept).float())
        return (sums / counts.clamp(min=1)[:, None]).view(*piece_counts.shape, self.width)
