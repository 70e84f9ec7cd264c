"""Loads Hugging Face encoders in the same way on transformers 4 and 5."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import normalizers, pre_tokenizers
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from clar_allennlp.compat.errors import UserError
from clar_allennlp.compat.hub import encoder_folder, weight_files

BUNDLED_ENCODER = "encoder"  # the folder in a self-contained archive

# Of the models that have a decoder too, only these run when given nothing but a text.
_MAKE_THEIR_DECODER_INPUT = ("bart", "led", "mbart", "mvp", "plbart")


def encoder_source(model_name: str, serialization_dir: str | None) -> str:
    """Returns the archive's own copy of the encoder where it has one, and else `model_name`."""
    bundled = Path(serialization_dir or "", BUNDLED_ENCODER)
    return str(bundled) if serialization_dir and bundled.is_dir() else model_name


@contextmanager
def _loading(source: str) -> Iterator[None]:
    """Names the encoder in any error, and drops the report of the weights that go unused."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # tokenizers and safetensors raise no narrower built-in class
        raise UserError(f"can't load the encoder {source}: {error}") from None
    finally:
        transformers_logging.set_verbosity(verbosity)
        transformers_logging.enable_progress_bar()


def load_tokenizer(source: str) -> Any:
    """
    Loads the fast tokenizer of a folder or of a name on the hub. Its `backend_tokenizer`, which
    may be saved and used alone, gives a single word the pieces that it has in running text.
    """
    with _loading(source):
        folder = str(encoder_folder(source, weights=False))
        # Byte-level tokenizers refuse split words without `add_prefix_space`.
        tokenizer = AutoTokenizer.from_pretrained(
            folder, trust_remote_code=False, add_prefix_space=True
        )
    if not tokenizer.is_fast:
        raise UserError(f"{source} has no fast tokenizer")
    # Some are saved with padding on, which would pad every word.
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()
    _put_a_space_before_words(tokenizer.backend_tokenizer)
    return tokenizer


def _put_a_space_before_words(backend: Any) -> None:
    """Some tokenizers, such as ModernBERT's, store `add_prefix_space` and don't apply it."""
    alone, twice = (backend.encode(text, add_special_tokens=False).ids for text in ("a", "a a"))
    if twice == alone * 2:
        return
    if isinstance(backend.pre_tokenizer, pre_tokenizers.ByteLevel):
        backend.pre_tokenizer.add_prefix_space = True
    elif hasattr(normalizers, "Prepend"):
        # Not in a later step, which would put a space before every part of the word.
        others = [] if backend.normalizer is None else [backend.normalizer]
        backend.normalizer = normalizers.Sequence([normalizers.Prepend(" "), *others])


def special_tokens(tokenizer: Any) -> tuple[list[int], list[int]]:
    """Returns the ids that go before a sequence, and those that go after it."""
    marked = tokenizer("a", return_special_tokens_mask=True)
    ids, special = marked["input_ids"], marked["special_tokens_mask"]
    return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]


def load_encoder(source: str, layers: int | None) -> Any:
    """
    Loads the lowest layers of an encoder, in fp32 and evaluation mode, with no pooler.

    # Parameters

    source : A folder, or a model's name on the hub.
    layers : How many layers to keep. None means two thirds, or all of an encoder that was cut.
    """
    with _loading(source):
        folder = encoder_folder(source, weights=False)
        config = AutoConfig.from_pretrained(str(folder), trust_remote_code=False)
        _refuse_unsupported(source, config)
        _cut_layers(source, config, layers)
        encoder = _with_weights(encoder_folder(source), config)
    if isinstance(getattr(encoder, "pooler", None), torch.nn.Module):
        # It would get no gradient, which distributed training refuses.
        encoder.pooler = None
    return encoder.float().eval()


def _refuse_unsupported(source: str, config: Any) -> None:
    kind = config.model_type
    has_decoder = getattr(config, "is_encoder_decoder", False)
    if kind == "xlnet" or (has_decoder and kind not in _MAKE_THEIR_DECODER_INPUT):
        raise UserError(
            f"{source} is a model of the type {kind}, which is not supported; use an encoder "
            "in the manner of BERT, such as XLM-R, mBERT, DeBERTa or ModernBERT"
        )


def _cut_layers(source: str, config: Any, layers: int | None) -> None:
    depth = config.num_hidden_layers
    if layers is None:
        layers = depth if getattr(config, "truncated", False) else round(depth * 2 / 3)
    if not 1 <= layers <= depth:
        raise UserError(f"{source} has {depth} layers, so `layers` can't be {layers}")
    per_layer = {
        name: value[:layers]
        for name, value in vars(config).items()
        if isinstance(value, list) and len(value) == depth
        if "layer" in name or name == "attention_window"
    }
    config.update({"num_hidden_layers": layers, "truncated": True, **per_layer})


def _with_weights(folder: Path, config: Any) -> Any:
    files = weight_files(folder)
    reads_safetensors = hasattr(transformers.utils, "SAFE_WEIGHTS_NAME")
    if files and files[0].suffix == ".safetensors" and not reads_safetensors:
        from safetensors.torch import load_file

        state = {name: tensor for file in files for name, tensor in load_file(file).items()}
        return AutoModel.from_pretrained(None, config=config, state_dict=state)
    return AutoModel.from_pretrained(str(folder), config=config, trust_remote_code=False)
