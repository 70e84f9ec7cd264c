"""Picks the engine that runs a model, or an encoder alone."""

from clar_allennlp.compat.devices import choose_device
from clar_allennlp.files import StrPath, UserError
from clar_allennlp.inference.engine import Engine
from clar_allennlp.inference.word_vectors import WordVectors


def load_engine(archive: StrPath, device: str | None = None, fast: bool = False) -> Engine:
    """
    Returns an engine for a trained model.

    # Parameters

    archive : A `model.tar.gz`, or the folder of a finished run.
    device : "cpu" or "cuda:N". By default, a GPU if one works.
    fast : Trade a little accuracy for speed. That is a way of running on a CPU.
    """
    if fast and device not in (None, "cpu"):
        raise UserError("--fast runs on a CPU: leave it out, or pass --device cpu")
    device = choose_device("cpu" if fast else device)
    from clar_allennlp.inference.torch_engine import TorchEngine

    return TorchEngine.load(archive, device, fast)


def load_word_vectors(name: str, layers: int | None, device: str | None = None) -> WordVectors:
    """Returns the vectors of a Hugging Face encoder, by default at two thirds of its depth."""
    device = choose_device(device)
    from clar_allennlp.inference.torch_engine import TorchWordVectors
    from clar_allennlp.modules.word_encoder import WordEncoder

    try:
        return TorchWordVectors(WordEncoder(name, layers).to(device))
    except ValueError as error:
        raise UserError(str(error)) from None
