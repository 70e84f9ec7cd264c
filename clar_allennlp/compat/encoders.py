"""Loads Hugging Face encoders in the same way on transformers 4 and 5."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

BUNDLED_ENCODER = "encoder"  # the folder in a self-contained archive


def encoder_source(model_name: str, serialization_dir: str | None) -> str:
    """The archive's own copy of the encoder where it has one."""
    bundled = Path(serialization_dir or "", BUNDLED_ENCODER)
    return str(bundled) if serialization_dir and bundled.is_dir() else model_name


def _from_pretrained(kind: Any, source: str, **options: Any) -> Any:
    try:
        return kind.from_pretrained(source, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        cause = f"can't load the encoder {source} from a folder or from the hub: {error}"
        raise ValueError(cause) from None


def load_tokenizer(source: str) -> Any:
    # Byte-level tokenizers refuse split words without `add_prefix_space`.
    tokenizer = _from_pretrained(AutoTokenizer, source, add_prefix_space=True)
    if not tokenizer.is_fast:
        raise ValueError(f"{source} has no fast tokenizer")
    # Some are saved with padding on, which would pad every word.
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()
    return tokenizer


def special_tokens(tokenizer: Any) -> tuple[list[int], list[int]]:
    """The ids that go before and after a sequence."""
    marked = tokenizer("a", return_special_tokens_mask=True)
    ids, special = marked["input_ids"], marked["special_tokens_mask"]
    return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]


def load_encoder(source: str, layers: int | None) -> Any:
    """The lowest `layers` layers (by default two thirds of them), in fp32, with no pooler."""
    config = _from_pretrained(AutoConfig, source)
    depth = config.num_hidden_layers
    if layers is None:
        layers = depth if getattr(config, "truncated", False) else round(depth * 2 / 3)
    if not 1 <= layers <= depth:
        raise ValueError(f"{source} has {depth} layers, so `layers` can't be {layers}")
    config.update({"num_hidden_layers": layers, "truncated": True})
    with _no_report_of_unused_weights():
        encoder = _from_pretrained(AutoModel, source, config=config)
    if isinstance(getattr(encoder, "pooler", None), torch.nn.Module):
        # It would get no gradient, which distributed training refuses.
        encoder.pooler = None
    return encoder.float().eval()


@contextmanager
def _no_report_of_unused_weights() -> Iterator[None]:
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        transformers_logging.enable_progress_bar()
