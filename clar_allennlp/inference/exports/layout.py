"""
The files of an export: JSON, ONNX graphs and a NumPy array, and never a pickle.

    clar_export.json              a `ModelManifest`
    0.words.onnx, 0.frames.onnx   `Network.read_words` and `read_frames` of the first label set
    encoder/
        encoder.json              an `EncoderManifest`
        tokenizer.json
        pieces.npy                the embedding of each piece
        layers.onnx, .weights     the transformer above that table
        layers.int8.onnx, .weights

The cache keeps the encoder's folder apart, so that models can share it.
"""

import dataclasses
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from clar_allennlp.decoding.example import InputRules
from clar_allennlp.decoding.label_set import LabelSet
from clar_allennlp.decoding.lexicon import Lexicon
from clar_allennlp.files import StrPath, UserError, check_format_version
from clar_allennlp.files.fingerprints import file_digest
from clar_allennlp.files.identity import quick_digest
from clar_allennlp.text.windows import Windows

FORMAT_VERSION = 1

MODEL_MANIFEST, ENCODER_FOLDER = "clar_export.json", "encoder"
ENCODER_MANIFEST, TOKENIZER, PIECE_TABLE = "encoder.json", "tokenizer.json", "pieces.npy"
LAYERS, INT8_LAYERS = "layers.onnx", "layers.int8.onnx"


class NotExportable(UserError):
    """The model or its encoder has no faithful ONNX form. The message says why."""


def is_export(path: StrPath) -> bool:
    """Says whether the path is a folder that `clar export` wrote."""
    return (Path(path).expanduser() / MODEL_MANIFEST).is_file()


def network_files(folder: Path, number: int) -> tuple[Path, Path]:
    """Returns the graphs of `read_words` and of `read_frames` for a model's nth label set."""
    return folder / f"{number}.words.onnx", folder / f"{number}.frames.onnx"


def named_arrays(value: Any, name: str = "") -> dict[str, Any]:
    """
    Names the arrays or tensors in nested dictionaries and named tuples as a graph does, such as
    `words.mask`. What is None is left out.
    """
    if value is None:
        return {}
    if not isinstance(value, dict | tuple):
        return {name: value}
    parts = value if isinstance(value, dict) else value._asdict()  # type: ignore[attr-defined]
    return {
        full_name: array
        for key, part in parts.items()
        for full_name, array in named_arrays(part, f"{name}.{key}" if name else key).items()
    }


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns the errors of a missing or damaged file of an export into a `UserError`."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # tokenizers raises no narrower class
        raise UserError(f"{path}: this file of the export is missing or damaged: {error}") from None


def digests_in(folder: Path) -> dict[str, str]:
    """Returns the SHA-256 of each file directly in a folder, by name."""
    return {file.name: file_digest(file) for file in sorted(folder.iterdir()) if file.is_file()}


def checked(path: Path, digests: dict[str, str]) -> Path:
    """Returns the path, or raises `UserError` unless it and its weights have their digests."""
    for file in path, path.with_suffix(".weights"):
        with reading(file):
            if file.name in digests and quick_digest(file) != digests[file.name]:
                raise ValueError("its content is not what was exported")
    return path


@dataclass
class ModelManifest:
    """
    All that an engine needs to know of a model, beside its graphs.

    # Parameters

    label_sets : In the order in which their graphs are numbered.
    default_labels, rules : As in `Engine`.
    is_frozen : Whether the encoder is the pretrained one, whose vectors also suit word linking.
    digests : The SHA-256 of each graph, by its file's name.
    """

    label_sets: list[LabelSet]
    default_labels: str | None
    rules: InputRules
    is_frozen: bool
    digests: dict[str, str]

    def write(self, folder: Path) -> None:
        """Stores the manifest in an export's folder."""
        sets = [
            {field.name: getattr(own, field.name) for field in dataclasses.fields(own)}
            | {"lexicon": own.lexicon.entries}
            for own in self.label_sets
        ]
        fields = vars(self) | {"label_sets": sets, "rules": asdict(self.rules)}
        _write(folder / MODEL_MANIFEST, fields)

    @classmethod
    def read(cls, folder: Path) -> "ModelManifest":
        """Loads the manifest of an export's folder."""
        with reading(folder / MODEL_MANIFEST):
            fields = _read(folder / MODEL_MANIFEST)
            for own in fields["label_sets"]:
                own["lexicon"] = Lexicon(map(tuple, own["lexicon"]))
                own["single_roles"] = tuple(own["single_roles"])
            sets = [LabelSet(**own) for own in fields["label_sets"]]
            fields.update(label_sets=sets, rules=InputRules(**fields["rules"]))
            return cls(**fields)


@dataclass
class EncoderManifest:
    """
    Says how an exported encoder is to be fed.

    # Parameters

    windows : The longest sequence that it reads, and its special tokens.
    unknown_id : The piece for a word that the tokenizer drops whole.
    has_int8 : Whether it also has an 8-bit form, which is so only if that stayed close to it.
    digests : The SHA-256 of each of its other files, by name.
    """

    windows: Windows
    unknown_id: int
    has_int8: bool
    digests: dict[str, str]

    def write(self, folder: Path) -> None:
        """Stores the manifest in an encoder's folder."""
        _write(folder / ENCODER_MANIFEST, vars(self) | {"windows": self.windows._asdict()})

    @classmethod
    def read(cls, folder: Path) -> "EncoderManifest":
        """Loads the manifest of an encoder's folder."""
        with reading(folder / ENCODER_MANIFEST):
            fields = _read(folder / ENCODER_MANIFEST)
            fields["windows"] = Windows(**fields["windows"])
            return cls(**fields)


def _write(path: Path, fields: dict[str, Any]) -> None:
    path.write_text(json.dumps({"format_version": FORMAT_VERSION, **fields}), encoding="utf-8")


def _read(path: Path) -> dict[str, Any]:
    fields = json.loads(path.read_text(encoding="utf-8"))
    check_format_version(f"{path}: the export", fields.pop("format_version", None), FORMAT_VERSION)
    return fields
