"""Loads Hugging Face encoders in the same way on transformers 4 and 5."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import torch
import transformers
from tokenizers import normalizers, pre_tokenizers
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from clar_allennlp.compat.errors import UserError
from clar_allennlp.compat.hub import encoder_folder, weight_files

_NO_WEIGHTS = "weights_are_in_the_archive"  # a key of the config
# Of the models that have a decoder too, only these run when given nothing but a text.
_MAKE_THEIR_DECODER_INPUT = ("bart", "led", "mbart", "mvp", "plbart")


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


def load_tokenizer(source: str, prefix_space: bool = True) -> Any:
    """
    Loads the fast tokenizer of a folder or of a name on the hub. Its `backend_tokenizer`, which
    may be saved and used alone, gives a single word the pieces that it has in running text.

    Without `prefix_space`, that is left to transformers, as it was in version 0.1.0. A model of
    that version must keep the pieces that it was trained on.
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
    if prefix_space:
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
        config = _load_config(source)
        _refuse_unsupported(source, config)
        _cut_layers(source, config, layers)
        if vars(config).pop(_NO_WEIGHTS, False):
            encoder = AutoModel.from_config(config)
        else:
            encoder = _with_weights(encoder_folder(source), config)
    if isinstance(getattr(encoder, "pooler", None), torch.nn.Module):
        # It would get no gradient, which distributed training refuses.
        encoder.pooler = None
    return encoder.float().eval()


def save_without_weights(source: str, folder: Path) -> None:
    """Writes an encoder's config and tokenizer. Loaded from there, it has random weights."""
    config = _load_config(source)
    config.update({_NO_WEIGHTS: True})
    config.save_pretrained(str(folder))
    load_tokenizer(source).save_pretrained(str(folder))


def _load_config(source: str) -> Any:
    folder = encoder_folder(source, weights=False)
    return AutoConfig.from_pretrained(str(folder), trust_remote_code=False)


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
        return cast(Any, AutoModel).from_pretrained(None, config=config, state_dict=state)
    return AutoModel.from_pretrained(str(folder), config=config, trust_remote_code=False)
