"""A start that fits the target head to its own examples, with the source's rows as the prior."""

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.training import GradientDescentTrainer

from clar_allennlp.clar.observation import observe, observes_everything
from clar_allennlp.clar.pairing import HeadPairing
from clar_allennlp.clar.starts import HeadStart, paired_rows
from clar_allennlp.compat.distributed import from_every_process

_SPREAD = 10.0  # the features are scaled to this mean length, so one `stiffness` suits any encoder
_UNSEEN_HANDICAP = 5.0  # on the logit of a label with neither an example nor a pair


@HeadStart.register("fitted")
class FittedStart(HeadStart):
    """
    Gives each target label its source label's row, plus the offset that its own examples ask for.
    With the encoder held still, the offsets d minimise

        Σ over the target's items of their cross-entropy  +  stiffness / 2 · Σ ‖d‖²

    The first sum grows with a label's count and the second does not. So a rare label stays near its
    source label, and labels that share one move apart as far as their examples differ. An unpaired
    label starts from the mean row of the source head's answers on its items.

    # Parameters

    stiffness : How firmly a row is held at its prior. It must be positive.
    steps : The most steps of L-BFGS.
    """

    def __init__(self, stiffness: float = 3.0, steps: int = 40) -> None:
        if stiffness <= 0:
            raise ConfigurationError(f"CLAR: `stiffness` must be positive, not {stiffness}.")
        self._stiffness = stiffness
        self._steps = steps

    def __call__(self, pairings: list[HeadPairing], trainer: GradientDescentTrainer) -> None:
        target = pairings[0].target
        items, rows = observe(target, trainer), self.prior(pairings, trainer)
        parts = from_every_process((items.features.float().cpu(), items.gold.cpu()))
        features, gold = (torch.cat(part).to(rows.device) for part in zip(*parts, strict=True))
        if len(gold):
            rows = rows + self._offsets(features, gold, rows, target.layer.bias is not None)
        target.set_rows(from_every_process(rows.cpu())[0])

    def again(self, pairings: list[HeadPairing], trainer: GradientDescentTrainer) -> None:
        """Fits anew, unless training has taught the head from more data than the fit would see."""
        if observes_everything(pairings[0].target, trainer):
            self(pairings, trainer)

    def prior(self, pairings: list[HeadPairing], trainer: GradientDescentTrainer) -> torch.Tensor:
        """Gives the rows that the pairs alone suggest, in the layout of `Head.rows()`."""
        source, target = pairings[0].source, pairings[0].target
        answers = observe(target, trainer).answers_of(source)  # (source labels, target labels)
        counts = answers.sum(0)
        shares = (answers + 1 / len(answers)) / (counts + 1)
        rows = shares.T.to(source.layer.weight) @ source.rows()
        # An unpaired label gets its share of the items on which the source head answers alike.
        alike = shares.T @ (shares @ counts)
        handicaps = -((counts + 1e-9) / (alike + 1e-9)).log().clamp(min=-_UNSEEN_HANDICAP)
        rows[:, -1] -= handicaps.masked_fill(counts == 0, _UNSEEN_HANDICAP).to(rows)
        for label, row in paired_rows(pairings).items():
            rows[label] = row
        return rows

    def _offsets(
        self, features: torch.Tensor, gold: torch.Tensor, rows: torch.Tensor, has_bias: bool
    ) -> torch.Tensor:
        """Solves the problem above on standardised features, and returns offsets to `rows`."""
        linear = torch.nn.functional.linear
        prior_logits = linear(features, rows[:, :-1], rows[:, -1] * has_bias)
        centre = features.mean(0) * has_bias
        spread = (features - centre).square().sum(1).mean().sqrt()
        scale = _SPREAD / spread if spread > 1e-6 * features.abs().max() else 0.0
        inputs = torch.nn.functional.pad((features - centre) * scale, (0, 1), value=float(has_bias))
        offsets = torch.zeros_like(rows, requires_grad=True)
        optimizer = torch.optim.LBFGS(
            [offsets], max_iter=self._steps, history_size=10, line_search_fn="strong_wolfe"
        )

        def objective() -> torch.Tensor:
            optimizer.zero_grad()
            fit = torch.nn.functional.cross_entropy(prior_logits + linear(inputs, offsets), gold)
            loss = fit + self._stiffness / 2 * offsets.square().sum() / len(gold)
            loss.backward()
            return loss

        optimizer.step(objective)
        weights = offsets.detach()[:, :-1] * scale
        return torch.column_stack([weights, offsets.detach()[:, -1] - weights @ centre])
