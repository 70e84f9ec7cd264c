"""A bidirectional LSTM that is quick on a CPU."""

import torch
from allennlp.modules import InputVariationalDropout, Seq2SeqEncoder

# An LSTM starts with small outputs, which would be lost beside its normalised input.
_LSTM_GAIN = 3.0


@Seq2SeqEncoder.register("residual_bilstm")
class ResidualBiLstm(Seq2SeqEncoder):
    """
    Projects its input to `width`, and runs BiLSTM layers that each add to their input.

    Packed sequences miss torch's fused CPU kernel. Here the backward direction reads each
    sequence reversed in place, so that padding comes last and changes nothing.

    # Parameters

    input_dim : The width of the input vectors.
    width : The width of every layer and of the output; each direction has half of it.
    layers : The number of BiLSTM layers.
    dropout : The dropout on each layer's input, with one mask for a whole sequence.
    """

    def __init__(self, input_dim: int, width: int, layers: int = 1, dropout: float = 0.0) -> None:
        super().__init__()
        self._input_dim = input_dim
        self._width = width
        self.projection = (
            torch.nn.Identity() if input_dim == width else torch.nn.Linear(input_dim, width)
        )
        self.forwards, self.backwards = (
            torch.nn.ModuleList(
                torch.nn.LSTM(width, width // 2, batch_first=True) for _ in range(layers)
            )
            for _ in range(2)
        )
        self.norms = torch.nn.ModuleList(torch.nn.LayerNorm(width) for _ in range(layers + 1))
        self.dropout = InputVariationalDropout(dropout)

    def get_input_dim(self) -> int:
        return self._input_dim

    def get_output_dim(self) -> int:
        return self._width

    def is_bidirectional(self) -> bool:
        return True

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """Encodes (batch, words, input_dim) as (batch, words, width); `mask` is (batch, words)."""
        batch, length = mask.shape
        positions = torch.arange(length, device=mask.device)
        mirrored = torch.where(mask, mask.sum(1, keepdim=True) - 1 - positions, positions)
        rows = (mirrored + length * torch.arange(batch, device=mask.device)[:, None]).flatten()

        def reverse(states: torch.Tensor) -> torch.Tensor:
            return states.flatten(0, 1).index_select(0, rows).view(batch, length, -1)

        states = self.norms[0](self.projection(inputs))
        for ahead, back, norm in zip(self.forwards, self.backwards, self.norms[1:], strict=True):
            dropped = self.dropout(states)
            both = torch.cat([ahead(dropped)[0], reverse(back(reverse(dropped))[0])], dim=-1)
            states = norm(states + _LSTM_GAIN * both)
        return states
