"""
Finds the folder of a Hugging Face encoder, without importing torch or transformers.

transformers is only ever given a folder. Its version 4.20 can't follow the hub's redirects, and
every version asks the hub about files that are already cached.
"""

import json
from functools import partial
from pathlib import Path

from clar_allennlp.compat.errors import UserError

_CONFIG = "config.json"
_TOKENIZER_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
# Of these two lists, an encoder needs just the first file that it has, and that file's parts.
_VOCABULARIES = (
    *("tokenizer.json", "vocab.txt", "vocab.json"),
    *("sentencepiece.bpe.model", "spiece.model", "spm.model", "tokenizer.model"),
)
_WEIGHTS = (
    *("model.safetensors", "model.safetensors.index.json"),
    *("pytorch_model.bin", "pytorch_model.bin.index.json"),
)


def encoder_folder(name: str, weights: bool = True) -> Path:
    """
    Returns the folder of an encoder. The hub is asked only if the cache lacks a needed file.

    # Parameters

    name : A folder, or a model's name on the hub.
    weights : Whether the weights are needed, beside the config and the tokenizer.
    """
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    needed: list[tuple[str, ...]] = [_VOCABULARIES, _WEIGHTS] if weights else [_VOCABULARIES]
    try:
        folder = _cached_folder(name)
        if folder is not None and all(_first_whole(folder, choices) for choices in needed):
            return folder
        return _download(name, needed)
    except Exception as error:  # each version of huggingface_hub has errors of its own HTTP library
        cause = " ".join(str(error).split())
        raise UserError(
            f"can't load the encoder {name} from a folder or from the hub: {cause}"
        ) from None


def weight_files(folder: Path) -> list[Path]:
    """Returns the files that hold the weights in an encoder's folder, if it has them all."""
    files = _first_whole(folder, _WEIGHTS)
    return files[1:] or files  # without the index of the shards


def _cached_folder(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.utils import validate_repo_id

    validate_repo_id(name)
    config = try_to_load_from_cache(name, _CONFIG)
    return Path(config).parent if isinstance(config, str) else None


def _first_whole(folder: Path, choices: tuple[str, ...]) -> list[Path]:
    """The first of the choices that is in the folder with all its parts, and then those parts."""
    for file in filter(Path.is_file, (folder / choice for choice in choices)):
        files = [file, *(folder / part for part in _parts(file))]
        if all(map(Path.is_file, files)):
            return files
    return []


def _parts(file: Path) -> list[str]:
    if file.name.endswith(".index.json"):
        return sorted(set(json.loads(file.read_text(encoding="utf-8"))["weight_map"].values()))
    return ["merges.txt"] if file.name == "vocab.json" else []


def _download(name: str, needed: list[tuple[str, ...]]) -> Path:
    from huggingface_hub import hf_hub_download, model_info

    offered = {file.rfilename for file in model_info(name).siblings or []}
    folder = Path(hf_hub_download(name, _CONFIG)).parent
    fetch = partial(hf_hub_download, name, revision=folder.name)  # all from the same commit
    # These come first, so that a broken download never leaves a folder that seems whole.
    for file in offered.intersection(_TOKENIZER_SETTINGS):
        fetch(file)
    for choices in needed:
        found = next((file for file in choices if file in offered), None)
        if found is None:
            raise ValueError(f"it has no {choices[0]}, nor a known equivalent")
        for part in _parts(Path(fetch(found))):
            fetch(part)
    return folder
