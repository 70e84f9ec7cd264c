"""Exports a Hugging Face encoder, in full precision and in 8 bits."""

from contextlib import suppress
from pathlib import Path

import numpy
import onnx
import torch

from clar_allennlp.compat.onnx_runtime import Graph
from clar_allennlp.compat.tracing import Tensors, trace
from clar_allennlp.files.scratch import scratch_folder
from clar_allennlp.inference.exports import layout
from clar_allennlp.inference.exports.checks import check_close, exporting
from clar_allennlp.inference.exports.int8 import quantise
from clar_allennlp.inference.exports.layout import NotExportable
from clar_allennlp.inference.threads import thread_count
from clar_allennlp.modules.word_encoder import WordEncoder

_ROWS_AT_ONCE = 10_000
_MOST_INT8_ERROR = 0.1  # of the vectors, relative to their spread


def export_encoder(encoder: WordEncoder, folder: Path) -> None:
    """
    Writes an encoder that is on the CPU into an existing folder, and checks it against torch.

    The graph takes `ids` as (windows, length) without padding, and their rows of the embedding
    table as `embeddings`. It gives `states` as (windows, length, width).
    """
    with exporting("its encoder"), torch.no_grad():
        encoder.tokenizer.backend_tokenizer.save(str(folder / layout.TOKENIZER), pretty=False)
        table = _piece_table(encoder)
        numpy.save(folder / layout.PIECE_TABLE, table)
        generator = numpy.random.default_rng(0)

        def inputs(windows: int, pieces: int) -> dict[str, numpy.ndarray]:
            ids = _made_up_ids(encoder, generator, windows, min(pieces, encoder.windows.size))
            return {"ids": ids, "embeddings": table[ids].astype(numpy.float32)}

        _save(_traced(encoder, inputs(3, 7), folder), folder / layout.LAYERS)
        graph = Graph(folder / layout.LAYERS, thread_count())
        for given in inputs(1, 1), inputs(2, 13), inputs(1, encoder.windows.size):
            expected = encoder.piece_states(torch.from_numpy(given["ids"])).numpy()
            check_close("states", graph(given)["states"], expected)

    has_int8 = False
    with suppress(NotExportable), exporting("its 8-bit form"):
        _save(quantise(folder / layout.LAYERS, inputs(20, 22)), folder / layout.INT8_LAYERS)
        given = inputs(8, 20)
        exact = graph(given)["states"]
        error = Graph(folder / layout.INT8_LAYERS, thread_count())(given)["states"] - exact
        spread = numpy.linalg.norm(exact - exact.mean((0, 1)))
        has_int8 = bool(numpy.linalg.norm(error) <= _MOST_INT8_ERROR * spread)
    for file in [] if has_int8 else folder.glob(f"{Path(layout.INT8_LAYERS).stem}.*"):
        file.unlink()
    facts = encoder.windows, encoder.tokenizer.unk_token_id, has_int8
    layout.EncoderManifest(*facts, layout.digests_in(folder)).write(folder)


def _piece_table(encoder: WordEncoder) -> numpy.ndarray:
    """Returns each piece's embedding, in half precision if that loses nothing, as for XLM-R."""
    embed = encoder.transformer.get_input_embeddings()
    parts = torch.arange(len(embed.weight)).split(_ROWS_AT_ONCE)
    is_half = all(torch.equal(rows, rows.half().float()) for rows in map(embed, parts))
    return torch.cat([rows.half() if is_half else rows for rows in map(embed, parts)]).numpy()


def _made_up_ids(
    encoder: WordEncoder, generator: numpy.random.Generator, windows: int, pieces: int
) -> numpy.ndarray:
    """Draws ordinary pieces by Zipf's law, since vocabularies tend to list common ones first."""
    tokenizer = encoder.tokenizer
    ordinary = numpy.setdiff1d(numpy.arange(tokenizer.vocab_size), tokenizer.all_special_ids)
    ranks = (len(ordinary) ** generator.random((windows, pieces))).astype(int)
    prefix, suffix = encoder.windows.prefix, encoder.windows.suffix
    return numpy.array([[*prefix, *row, *suffix] for row in ordinary[ranks - 1]], numpy.int64)


def _traced(encoder: WordEncoder, given: dict[str, numpy.ndarray], folder: Path) -> onnx.ModelProto:
    def piece_states(inputs: Tensors) -> Tensors:
        # The table's output is swapped for an input, which leaves the table out of the graph.
        table = encoder.transformer.get_input_embeddings()
        with table.register_forward_hook(lambda *_: inputs["embeddings"].clone()):
            return {"states": encoder.piece_states(inputs["ids"])}

    with scratch_folder(folder) as scratch:  # torch splits a large graph into many files
        tensors = {name: torch.from_numpy(array) for name, array in given.items()}
        trace(encoder, piece_states, tensors, scratch / layout.LAYERS)
        return onnx.load(str(scratch / layout.LAYERS))


def _save(model: onnx.ModelProto, path: Path) -> None:
    """The weights get a file of their own, which loads in half the memory and has no size limit."""
    weights = path.with_suffix(".weights")
    onnx.save(model, str(path), save_as_external_data=True, location=weights.name)
    if weights.exists():
        weights.chmod(path.stat().st_mode)  # onnx makes it private
