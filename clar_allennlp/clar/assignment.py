"""The integer program that pairs labels: Eq. 3 and Eq. 5 of the paper."""

import numpy
from cvxopt import glpk, matrix, spmatrix


def solve_assignment(
    costs: numpy.ndarray, targets_per_source: int | list[int] = 1, sources_per_target: int = 1
) -> list[tuple[int, int]]:
    """
    Finds the cheapest among the largest sets of pairs that stay within the caps. With both caps
    at 1, that is the cheapest set of min(sources, targets) pairs.

    # Parameters

    costs : The cost of each pair, of shape (sources, targets).
    targets_per_source : How many pairs a source may be in: one cap for all, or a cap for each.
    sources_per_target : How many pairs a target may be in.

    # Returns

    The (source, target) indices of the pairs, cheapest first.
    """
    sources, targets = costs.shape
    if not costs.size:
        return []
    caps = numpy.broadcast_to(targets_per_source, sources).tolist()
    # The sources with the lowest caps are limited by those, and the others by the targets' cap.
    size = min(
        sum(sorted(caps)[:lowest]) + targets * min(sources_per_target, sources - lowest)
        for lowest in range(sources + 1)
    )
    # One variable for each cell. Its constraint rows: its source's, its target's, and the total.
    cells = range(costs.size)
    rows = [
        *(cell // targets for cell in cells),
        *(sources + cell % targets for cell in cells),
        *(sources + targets for _ in cells),
    ]
    signs = [1.0] * (2 * costs.size) + [-1.0] * costs.size
    bounds = caps + [sources_per_target] * targets + [-size]
    # GLPK's tolerances are absolute, and would blur costs that are all tiny.
    scaled = costs.astype(float).ravel() / (float(numpy.abs(costs).max()) or 1.0)
    status, chosen = glpk.ilp(
        matrix(scaled),
        spmatrix(signs, rows, [*cells] * 3),
        matrix(bounds, tc="d"),
        B=set(cells),
        options={"msg_lev": "GLP_MSG_OFF"},
    )
    if status != "optimal":
        raise RuntimeError(f"GLPK could not match the labels: {status}")
    pairs = [divmod(cell, targets) for cell in cells if chosen[cell] > 0.5]
    return sorted(pairs, key=lambda pair: costs[pair])
