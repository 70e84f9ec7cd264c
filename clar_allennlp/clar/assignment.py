"""The integer program that pairs labels: Eq. 3 and Eq. 5 of the paper."""

import numpy
from cvxopt import glpk, matrix, spmatrix


def solve_assignment(
    costs: numpy.ndarray, targets_per_source: int = 1, sources_per_target: int = 1
) -> list[tuple[int, int]]:
    """
    The cheapest of the largest sets of (source, target) pairs within the caps, closest first.

    `costs` is (sources, targets). With both caps at 1 there are min(sources, targets) pairs.
    """
    sources, targets = costs.shape
    if not costs.size:
        return []
    size = min(
        sources * min(targets_per_source, targets), targets * min(sources_per_target, sources)
    )
    # One variable for each cell. Its constraint rows: its source's, its target's, and the total.
    cells = range(costs.size)
    rows = [
        *(cell // targets for cell in cells),
        *(sources + cell % targets for cell in cells),
        *(sources + targets for _ in cells),
    ]
    signs = [1.0] * (2 * costs.size) + [-1.0] * costs.size
    bounds = [targets_per_source] * sources + [sources_per_target] * targets + [-size]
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
