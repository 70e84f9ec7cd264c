"""Ways to give a target head a start from the source head, once the labels are paired."""

import math
from collections import Counter

from allennlp.common import Registrable

from clar_allennlp.clar.link import Link


class HeadStart(Registrable):
    def __call__(self, link: Link) -> None:
        """Changes the target head in place. It runs without gradients."""
        raise NotImplementedError


@HeadStart.register("paired_rows")
class PairedRows(HeadStart):
    """
    A paired label, and the null label, take the row of their source label. Any other takes a
    typical row, with a handicap. The target head then does at once what the source head can, so
    that its first gradients don't undo the encoder's training.
    """

    _UNPAIRED_HANDICAP = 1.0

    def __call__(self, link: Link) -> None:
        source, target = link.source, link.target
        origins = {pair.target: pair.source for pair in reversed(link.pairs)}  # the closest stays
        sharing = Counter[int]()
        for label, origin in origins.items():
            sharing[origin] += target.counts[target.labels[label]]
        typical = source.frequent(0.01)
        for label, name in enumerate(target.labels):
            rows, offset = typical, -self._UNPAIRED_HANDICAP
            if label in origins:  # labels with one origin divide its probability
                rows = [origins[label]]
                offset = math.log(target.counts[name] / sharing[origins[label]])
            elif label == target.null and source.null is not None:
                rows, offset = [source.null], 0.0
            target.layer.weight[label] = source.layer.weight[rows].mean(0)
            if source.layer.bias is not None and target.layer.bias is not None:
                target.layer.bias[label] = source.layer.bias[rows].mean() + offset
