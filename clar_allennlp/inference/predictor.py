"""The predictor behind `allennlp predict`."""

import json

from allennlp.common import JsonDict
from allennlp.predictors import Predictor

from clar_allennlp.data.reader import PolyglotReader
from clar_allennlp.inference.labeller import Labeller
from clar_allennlp.inference.torch_engine import TorchEngine
from clar_allennlp.models.polyglot_srl import PolyglotSrl


@Predictor.register("polyglot_srl")
class PolyglotSrlPredictor(Predictor):
    """Takes `{"language", "sentence"}` or `{"language", "words", "predicates"?, ...}`."""

    read_ahead = 1_000  # lines that `allennlp predict` hands over at once; see `compat.patches`

    def __init__(
        self,
        model: PolyglotSrl,
        dataset_reader: PolyglotReader,
        frozen: bool = True,
        verbs_only: bool = False,
    ) -> None:
        super().__init__(model, dataset_reader, frozen)
        self._labeller = Labeller(TorchEngine(model, dataset_reader), verbs_only)

    def predict(self, sentence: str | list[str], language: str | None = None) -> JsonDict:
        return self._labeller.label([sentence], language)[0]

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        return self._labeller.label(inputs)

    def load_line(self, line: str) -> JsonDict:
        return json.loads(line.removeprefix("\ufeff"))
