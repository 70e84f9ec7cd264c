"""Why each pair was made, from what CLAR's record says of it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

_SHOWN_ANSWERS = 3


@dataclass
class LabelEvidence:
    """
    What matching saw of one target label: a row of the report's table.

    # Parameters

    target, source : The label, and the source label that it is paired with, if any.
    cost : The matcher's cost of the pair.
    given : Whether the user gave the pair.
    count, source_count : How often the two labels occur in the training data.
    answers : How often the source head gave each of its labels to the target label's items.
    runner_up : The closest other source label, with its `head`, `label` and `cost`.
    """

    target: str
    source: str | None
    cost: float | None
    given: bool
    count: int
    source_count: int | None
    answers: Counter[str]
    runner_up: dict[str, Any] | None

    def top_answers(self) -> list[tuple[str, float]]:
        """Lists the source head's most frequent answers, each with its share of the items."""
        total = self.answers.total()
        return [(label, n / total) for label, n in self.answers.most_common(_SHOWN_ANSWERS)]


def list_evidence(link: dict[str, Any]) -> list[LabelEvidence]:
    """
    Gives a row for each pair in one of `Record.links`, and then one for each label without a pair.
    A record of version 1 holds no evidence, and gives no rows.
    """
    paired = {pair["target"] for pair in link["pairs"]}
    unpaired = [{"target": label} for label in link["evidence"] if label not in paired]
    return [
        LabelEvidence(
            target=pair["target"],
            source=pair.get("source"),
            cost=pair.get("cost"),
            given=seen["given"],
            count=seen["count"],
            source_count=seen["source_counts"].get(pair.get("source")),
            answers=Counter(seen["answers"]),
            runner_up=seen["runner_up"],
        )
        for pair in link["pairs"] + unpaired
        if (seen := link["evidence"].get(pair["target"]))
    ]
