"""
Exports the trained layers of a model, which lie above its encoder.

The model labels a few made-up sentences while its networks' calls are recorded. The first calls
are traced, and the others check the result. So no argument of a network is named here.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import torch
from allennlp.modules.text_field_embedders import BasicTextFieldEmbedder

from clar_allennlp.compat.tracing import Tensors, trace
from clar_allennlp.corpus import Frame, Sentence
from clar_allennlp.data.reader import PolyglotReader
from clar_allennlp.decoding.example import Example
from clar_allennlp.decoding.scores import FrameQuery
from clar_allennlp.inference.exports.checks import check_close, exporting
from clar_allennlp.inference.exports.layout import (
    ModelManifest,
    NotExportable,
    digests_in,
    named_arrays,
    network_files,
)
from clar_allennlp.inference.onnx_engine import OnnxEngine
from clar_allennlp.inference.torch_engine import TorchEngine
from clar_allennlp.inference.word_vectors import WordVectors
from clar_allennlp.models.polyglot_srl import PolyglotSrl
from clar_allennlp.modules.transformer_embedder import TransformerWordEmbedder, in_half_precision

# The lengths of the made-up sentences in each batch, the shortest first, as an engine orders them.
_TRACED, _CHECKED = (4, 5, 7), [(1,), (2, 3, 11, 12, 29), (6, 6)]


class _Call(NamedTuple):
    arguments: dict[str, Any]  # by the names of the method's parameters
    results: dict[str, Any]


def transformer_of(engine: TorchEngine) -> TransformerWordEmbedder:
    """Returns the embedder of a model that can be exported, or raises `NotExportable`."""
    model, embedder = engine.model, engine.model.embedder
    if type(model) is not PolyglotSrl or type(engine.reader) is not PolyglotReader:
        raise NotExportable("its model or its reader is of a class of its own")
    parts = list(embedder.children()) if type(embedder) is BasicTextFieldEmbedder else []
    if [type(part) for part in parts] != [TransformerWordEmbedder]:
        raise NotExportable("its words must be embedded by one transformer, and by nothing else")
    return parts[0]


def export_network(engine: TorchEngine, vectors: WordVectors, folder: Path) -> OnnxEngine:
    """
    Writes a model's manifest and graphs, and returns their engine if it agrees with torch.

    # Parameters

    engine : Runs the model, on the CPU.
    vectors : The export of its encoder.
    folder : An existing folder for the files.
    """
    is_frozen = not transformer_of(engine).fine_tune
    label_sets = list(engine.label_sets.values())
    with exporting("its network"):
        for number, name in enumerate(engine.label_sets):
            _trace_network(engine, name, is_frozen, *network_files(folder, number))
        facts = label_sets, engine.default_labels, engine.rules, is_frozen
        ModelManifest(*facts, digests_in(folder)).write(folder)
        exported = OnnxEngine(folder, vectors)
        for name in engine.label_sets:
            for number, lengths in enumerate(_CHECKED):
                batch = _made_up_batch(engine, name, lengths, with_trees=number != 2)
                _check(engine, exported, vectors, batch)
    return exported


def _trace_network(
    engine: TorchEngine, name: str, is_frozen: bool, words_file: Path, frames_file: Path
) -> None:
    network = engine.model.networks[name]
    of_words, of_frames, *_ = _calls(engine, _made_up_batch(engine, name, _TRACED, True))

    def read_words(inputs: Tensors) -> Tensors:
        if is_frozen:
            inputs = inputs | {"vectors": in_half_precision(inputs["vectors"]).float()}
        results = network.read_words(**_filled(of_words.arguments, inputs))
        return named_arrays(_named_results(results))

    def read_frames(inputs: Tensors) -> Tensors:
        results = network.read_frames(**_filled(of_frames.arguments, inputs))
        return named_arrays(_named_results(results))

    trace(network, read_words, named_arrays(of_words.arguments), words_file)
    trace(network, read_frames, named_arrays(of_frames.arguments), frames_file)


def _check(
    engine: TorchEngine, exported: OnnxEngine, vectors: WordVectors, batch: list[Example]
) -> None:
    of_words, *of_frames = _calls(engine, batch)
    words = exported.read_words(batch, vectors([example.sentence.words for example in batch]))
    for name, expected in named_arrays(of_words.results).items():
        check_close(name, words[name], expected.numpy())
    for call in of_frames:
        query = FrameQuery(*(tensor.numpy() for tensor in call.arguments["query"]))
        scores = named_arrays(exported.read_frames(batch[0].label_set, words, query), "scores")
        for name, expected in named_arrays(call.results).items():
            check_close(name, scores[name], expected.numpy())


def _filled(template: Any, tensors: Tensors, name: str = "") -> Any:
    """Undoes `named_arrays`: returns the structure of `template` with other tensors in it."""
    if not isinstance(template, dict | tuple):
        return tensors.get(name)
    parts = template if isinstance(template, dict) else template._asdict()  # type: ignore[attr-defined]
    prefix = f"{name}." if name else ""
    return type(template)(**{k: _filled(part, tensors, prefix + k) for k, part in parts.items()})


def _named_results(results: Any) -> dict[str, Any]:
    """`read_words` returns a plain pair, and `read_frames` only scores."""
    if type(results) is tuple:
        return dict(zip(("words", "scores"), results, strict=True))
    return {"scores": results}


def _calls(engine: TorchEngine, batch: list[Example]) -> list[_Call]:
    """Labels a batch, and returns the call of `read_words` and then those of `read_frames`."""
    with _recording(engine.model.networks[batch[0].label_set]) as calls:
        engine.label(batch)
    return calls


@contextmanager
def _recording(network: torch.nn.Module) -> Iterator[list[_Call]]:
    calls: list[_Call] = []

    def record(method: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        results = method(*args, **kwargs)
        arguments = inspect.signature(method).bind(*args, **kwargs).arguments
        calls.append(_Call(dict(arguments), _named_results(results)))
        return results

    names = "read_words", "read_frames"
    vars(network).update({name: partial(record, getattr(network, name)) for name in names})
    try:
        yield calls
    finally:
        for name in names:
            del vars(network)[name]


def _made_up_batch(
    engine: TorchEngine, label_set: str, lengths: tuple[int, ...], with_trees: bool
) -> list[Example]:
    """Returns sentences of known predicates, among them those with the most senses."""
    labels = engine.label_sets[label_set]
    lexicon, relations = labels.lexicon, labels.relations[:4] or ["_"]
    tags = [tag.removeprefix("pos=") for tag in labels.tags or [] if tag.startswith("pos=")]
    entries = sorted(lexicon.entries, key=lambda entry: -len(lexicon.senses_of([entry[1]])))
    pairs = cycle([("the", "the"), *(entry[:2] for entry in entries[:3]), ("Blick", "blick")])
    batch = []
    for length in lengths:
        words, lemmas = map(list, zip(*islice(pairs, length), strict=True))
        sentence = Sentence(words, [Frame(position) for position in range(0, length, 2)])
        columns: dict[str, list[Any]] = {"lemmas": lemmas}
        if with_trees:
            columns["heads"] = [-1, *(word // 3 for word in range(1, length))]
            columns["relations"] = [*islice(cycle(relations), length)]
            columns["pos"] = [*islice(cycle(tags[:3] or ["X"]), length)]
            columns["features"] = [*islice(cycle(["_", "Case=Nom|Number=Sing"]), length)]
        for name, values in columns.items():
            setattr(sentence, name, values)
            setattr(sentence, f"predicted_{name}", values)
        batch.append(Example(label_set, label_set, sentence, engine.rules.columns(sentence)))
    return batch
