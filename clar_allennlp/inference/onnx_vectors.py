"""Runs an exported encoder on ONNX Runtime."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock

import numpy
from tokenizers import Tokenizer

from clar_allennlp.compat.onnx_runtime import Graph
from clar_allennlp.files import UserError
from clar_allennlp.inference.exports import layout
from clar_allennlp.inference.threads import in_threads, thread_count
from clar_allennlp.inference.word_vectors import WordVectors
from clar_allennlp.text.pieces import Pieces, PieceSplitter
from clar_allennlp.text.windows import WindowBatch

logger = logging.getLogger(__name__)

_BATCH_PIECES = 512
_MANY_BATCHES = 8


class OnnxWordVectors(WordVectors):
    """
    Gives the vectors of an exported encoder. No batch is padded, so a sentence's vectors don't
    depend on its neighbours.

    # Parameters

    folder : The encoder's export.
    fast : Run the layers in 8 bits.
    """

    def __init__(self, folder: Path, fast: bool = False) -> None:
        manifest = layout.EncoderManifest.read(folder)
        if fast and not manifest.has_int8:
            logger.warning("8 bits distort this encoder too much, so --fast changes nothing.")
        self._path = folder / (layout.INT8_LAYERS if fast and manifest.has_int8 else layout.LAYERS)
        self._windows = manifest.windows
        self._checked = partial(layout.checked, digests=manifest.digests)
        with ThreadPoolExecutor(1) as pool:  # the two take about as long
            graph = pool.submit(lambda: Graph(self._checked(self._path), thread_count()))
            with layout.reading(folder / layout.TOKENIZER):
                tokenizer = Tokenizer.from_file(str(self._checked(folder / layout.TOKENIZER)))
        super().__init__(PieceSplitter(tokenizer, manifest.unknown_id))
        self._on_all_threads = graph.result()
        self._on_one_thread = self._on_all_threads if thread_count() == 1 else None
        self._lock = Lock()
        with layout.reading(folder / layout.PIECE_TABLE):
            # Most of an encoder is this table, and a text needs few of its rows.
            self._table = numpy.load(self._checked(folder / layout.PIECE_TABLE), mmap_mode="r")

    def encode(self, sentences: Sequence[Pieces]) -> list[numpy.ndarray]:
        ids = [numpy.array(sentence.ids) for sentence in sentences]
        batches = list(self._windows.batches(ids, _BATCH_PIECES, padding=0))
        pieces = numpy.empty((sum(map(len, ids)), 0), numpy.float32)
        for batch, states in zip(batches, self._run(batches), strict=True):
            if not pieces.size:
                pieces = numpy.empty((len(pieces), states.shape[1]), numpy.float32)
            pieces[batch.places] = states
        counts = numpy.concatenate([sentence.counts for sentence in sentences])
        ends = numpy.cumsum([len(sentence.counts) for sentence in sentences])
        return numpy.split(_means(pieces, counts), ends[:-1])

    def _run(self, batches: list[WindowBatch]) -> list[numpy.ndarray]:
        """Returns the vectors of each batch's kept pieces, as (pieces, width)."""
        # A batch for each core is quicker than all cores on each batch, if there are enough.
        is_bulk = len(batches) >= max(_MANY_BATCHES, thread_count())
        own_graph = self._graph_for_one_thread() if is_bulk else None

        def run(batch: WindowBatch) -> numpy.ndarray:
            inputs = {"ids": batch.ids, "embeddings": self._table[batch.ids].astype(numpy.float32)}
            states = (own_graph or self._on_all_threads)(inputs)["states"]
            return states.reshape(-1, states.shape[-1])[batch.kept]

        return in_threads(run, batches) if own_graph else [run(batch) for batch in batches]

    def _graph_for_one_thread(self) -> Graph | None:
        with self._lock, suppress(UserError):  # the files may have gone or changed since the start
            self._on_one_thread = self._on_one_thread or Graph(self._checked(self._path))
        return self._on_one_thread


def _means(pieces: numpy.ndarray, counts: numpy.ndarray) -> numpy.ndarray:
    """Averages each word's run of `counts` rows. `numpy.add.reduceat` is slower by far."""
    starts = counts.cumsum() - counts
    words = pieces[starts]
    longer = numpy.flatnonzero(counts > 1)
    unfinished = longer
    for offset in range(1, counts.max()):
        unfinished = unfinished[counts[unfinished] > offset]
        words[unfinished] += pieces[starts[unfinished] + offset]
    words[longer] /= counts[longer, None].astype(numpy.float32)
    return words
