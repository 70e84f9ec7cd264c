"""Step 2 of CLAR: what the pairs add to the loss."""

import torch
from allennlp.common import Registrable

from clar_allennlp.clar.observation import Items
from clar_allennlp.clar.pairing import HeadPairing


class Penalty(Registrable):
    """
    Says how far a target head is from agreeing with a source head on the paired labels.

    A subclass overrides either method or both, and the callback adds their sum, times its `weight`,
    to the loss. One that overrides `of_source_items` also sets `reads_source_items`.
    """

    default_implementation = "rows"
    reads_source_items = False

    def of_rows(self, pairing: HeadPairing) -> torch.Tensor:
        """Gives the scalar that depends on the weights alone. It also trains the transform."""
        return pairing.target.layer.weight.new_zeros(())

    def of_source_items(self, pairing: HeadPairing, items: Items) -> torch.Tensor:
        """Gives the scalar for the items that the source head has just labelled in a batch."""
        return pairing.target.layer.weight.new_zeros(())


@Penalty.register("rows")
class RowPenalty(Penalty):
    """
    Computes the sum in the paper's Eq. 4, Σ ‖u - (Ψv + b)‖², over the rows u and v of each pair.
    Target labels that share a source label are all pulled onto its one row.
    """

    def of_rows(self, pairing: HeadPairing) -> torch.Tensor:
        sources = pairing.source.layer.weight[[pair.source for pair in pairing.pairs]]
        targets = pairing.target.layer.weight[[pair.target for pair in pairing.pairs]]
        with torch.autocast(sources.device.type, enabled=False):
            return (sources.float() - pairing.transform(targets.float())).square().sum()


@Penalty.register("groups")
class GroupPenalty(Penalty):
    """
    Lets the source's examples teach the target head. The target labels that are paired with one
    source label are its *group*. On an item with that source label, the penalty is

        -log (the target head's probability of the group / its probability of all paired labels)

    and it is averaged over the items. It is the same whichever label of the group has the
    probability, so it merges none of them. The null labels count as a pair, and labels without a
    pair are left alone. The transform plays no part.
    """

    reads_source_items = True

    def of_source_items(self, pairing: HeadPairing, items: Items) -> torch.Tensor:
        source, target = pairing.source, pairing.target
        paired = torch.zeros(len(source.labels), len(target.labels), dtype=torch.bool)
        paired[[p.source for p in pairing.pairs], [p.target for p in pairing.pairs]] = True
        if source.null is not None and target.null is not None:
            paired[source.null, target.null] = True
        paired = paired.to(items.gold.device)
        taught = paired.any(1)[items.gold]
        # Not by calling the layer, whose hooks would take these items for the target's own.
        weight, bias = target.layer.weight, target.layer.bias
        logits = torch.nn.functional.linear(items.features[taught], weight, bias).float()
        in_group, in_any = (
            logits.masked_fill(~labels, -torch.inf).logsumexp(-1)
            for labels in (paired[items.gold[taught]], paired.any(0))
        )
        return (in_any - in_group).sum() / len(items.gold)
