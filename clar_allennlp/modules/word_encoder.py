"""Runs a Hugging Face encoder over sentences of any length, and gives a vector for each word."""

import hashlib
import json
from collections.abc import Iterator, Sequence

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from clar_allennlp.compat.encoders import load_encoder, load_tokenizer, special_tokens
from clar_allennlp.text.pieces import Pieces
from clar_allennlp.text.similar_lengths import similar_lengths

# Small batches waste little on padding, and already keep a CPU's matrix units busy.
_CPU_BATCH, _ACCELERATOR_BATCH = {"cells": 512, "padding": 25}, {"cells": 16_384}  # in pieces


class WordEncoder(torch.nn.Module):
    """A word's vector is the mean of its pieces' vectors in the highest layer that is loaded."""

    def __init__(self, source: str, layers: int | None = None) -> None:
        super().__init__()
        self.transformer = load_encoder(source, layers)
        self.tokenizer = load_tokenizer(source)
        self._prefix, self._suffix = special_tokens(self.tokenizer)
        self.width: int = self.transformer.config.hidden_size
        # RoBERTa's position table has two rows that it never uses.
        positions = getattr(self.transformer.config, "max_position_embeddings", 512) - 2
        longest = min(positions, self.tokenizer.model_max_length, 512)
        self._window = longest - len(self._prefix) - len(self._suffix)

    def weights_digest(self) -> bytes:
        digest = hashlib.sha256()
        for _, parameter in sorted(self.transformer.named_parameters()):
            digest.update(parameter.detach().cpu().contiguous().numpy().data)
        return digest.digest()

    def settings(self) -> str:
        """All that decides the output, other than the weights and the input."""
        config = self.transformer.config.to_dict()
        config.pop("_name_or_path", None)
        versions = [torch.__version__, transformers.__version__]
        marks = [self._prefix, self._suffix, self._window]
        return json.dumps([config, versions, marks], sort_keys=True, default=str)

    def forward(self, sentences: Sequence[Pieces]) -> list[torch.Tensor]:
        """For each sentence, (words, width)."""
        cuts = [list(self._cut(len(sentence.ids))) for sentence in sentences]
        windows = [
            sentence.ids[start : start + self._window]
            for sentence, sentence_cuts in zip(sentences, cuts, strict=True)
            for start, _ in sentence_cuts
        ]
        kept_parts = [kept for sentence_cuts in cuts for _, kept in sentence_cuts]
        states = self._encode(windows)
        pieces = torch.cat([state[kept] for state, kept in zip(states, kept_parts, strict=True)])
        counts = torch.tensor(
            [count for sentence in sentences for count in sentence.counts], device=pieces.device
        )
        words = pieces.new_zeros(len(counts), self.width)
        words = words.index_add(0, torch.repeat_interleave(counts), pieces) / counts[:, None]
        return list(words.split([len(sentence.counts) for sentence in sentences]))

    def _cut(self, length: int) -> Iterator[tuple[int, slice]]:
        """Starts of half-overlapping windows, each with the part where it has most context."""
        starts = [
            *range(0, length - self._window, self._window // 2),
            max(length - self._window, 0),
        ]
        done = 0
        for start, following in zip(starts, [*starts[1:], None], strict=True):
            end = length if following is None else (following + start + self._window) // 2
            yield start, slice(done - start, end - start)
            done = end

    def _encode(self, windows: list[list[int]]) -> list[torch.Tensor]:
        device = next(self.transformer.parameters()).device
        rows = [torch.tensor(self._prefix + window + self._suffix) for window in windows]
        states: dict[int, torch.Tensor] = {}
        budget = _CPU_BATCH if device.type == "cpu" else _ACCELERATOR_BATCH
        for batch in similar_lengths(dict(enumerate(map(len, rows))), **budget):
            ids = pad_sequence([rows[i] for i in batch], True, self.tokenizer.pad_token_id or 0)
            mask = torch.arange(ids.size(1)) < torch.tensor([len(rows[i]) for i in batch])[:, None]
            hidden = self.transformer(input_ids=ids.to(device), attention_mask=mask.to(device))[0]
            states.update(zip(batch, hidden[:, len(self._prefix) :], strict=True))
        return [states[i] for i in range(len(rows))]
