"""The kernels that pick, out of proposed moves within one column, those that help."""

import numpy as np

from metafeatures.arrays import Indices
from metafeatures.jit import kernel, lean_kernel, subkernel
from metafeatures.kernels.tree import COLUMN, RIGHT, SIZE, START
from ndse.core.dataset import Floats, Ints
from ndse.guided.operators.slopes import SMOOTH
from ndse.guided.plausibility import strain
from ndse.guided.quantities import ENTROPY, INFORMATION, SKEWNESS, TOP_INFORMATION
from ndse.guided.ties import FIRST, LAST

MOVED = TOP_INFORMATION + 1
"""The quantities below this number respond to moves."""


@kernel
def pairs_near(ranks: Ints, order: Indices, reach: float, draws: Floats) -> Ints:
    """Random rows, each with one that now lies within `reach` of the draft's rank for the first, (2, draws)."""
    pairs, last = np.zeros((2, len(draws)), np.int64), len(order) - 1
    for index in range(len(draws)):
        row = int(draws[index, 0] * len(order))
        rank = ranks[row] + int(reach * last * (2 * draws[index, 1] - 1))
        # A partner beyond either end is reflected back.
        pairs[0, index], pairs[1, index] = row, order[last - abs(last - abs(rank))]
    return pairs


@kernel
def keep_inside_leaves(pairs: Ints, swap: bool, values: Floats, column: int, nodes: Ints, rows: Indices) -> None:
    """Void the proposed moves that would take a row across a split on `column`, by pairing it with itself.

    Row ``pairs[0, k]`` would take the value of ``pairs[1, k]``, and with `swap` give its own.
    """
    # Two rows may trade values if the same splits lie below and above them. Preorder visits the tightest last.
    lowest, highest = np.zeros(len(rows)), np.zeros(len(rows))
    for row in range(len(rows)):
        lowest[row], highest[row] = -np.inf, np.inf
    for node in range(nodes.shape[1]):
        if nodes[COLUMN, node] == column:
            start, cut = nodes[START, node], nodes[START, nodes[RIGHT, node]]
            _bound_by_extreme(values, rows, start, cut, 1.0, highest)
            _bound_by_extreme(values, rows, cut, start + nodes[SIZE, node], -1.0, lowest)
    for index in range(pairs.shape[1]):
        one, other = pairs[0, index], pairs[1, index]
        fits = lowest[one] <= values[other] <= highest[one]
        if not fits or (swap and not lowest[other] <= values[one] <= highest[other]):
            pairs[1, index] = one


@lean_kernel
def _bound_by_extreme(values: Floats, rows: Indices, start: int, end: int, direction: float, bounds: Floats) -> None:
    extreme = -np.inf
    for position in range(start, end):
        extreme = max(extreme, direction * values[rows[position]])
    for position in range(start, end):
        bounds[rows[position]] = direction * extreme


@kernel
def make_helpful_moves(
    values: Floats,
    unit: Floats,
    spans: Ints,
    slope: Floats,
    y: Ints,
    sizes: tuple[int, int, int],
    pairs: Ints,
    swap: bool,
    change: Floats,
    weight: Floats,
    lead: float,
    ranks: Ints,
    scores: Floats,
    toll: float,
) -> int:
    """Row ``pairs[0, k]`` takes the value of ``pairs[1, k]``, and with `swap` gives its own. No row moves twice.

    `sizes` are the numbers of bins, classes and columns. `lead` is the column's information less the best
    other column's. `ranks` and `scores` are the draft's, and a move must bring the table `toll` sigmas nearer to the
    target for each unit of `strain` that it adds. `values` and `change` are updated in place, and the number of moves
    is returned.
    """
    bin_count, classes, width = sizes
    bins, counts = _binned(spans, y, bin_count, classes)
    moved, step, moves = np.zeros(len(y)), np.zeros(MOVED), 0
    # The cost is the square of the distance, and a step of the whole `change` would gain all of it.
    toll *= 2 * np.sqrt(_gain(change, change, weight))
    for index in range(pairs.shape[1]):
        one, other = pairs[0, index], pairs[1, index]
        if moved[one] or moved[other] or values[one] == values[other]:
            continue
        for quantity in range(MOVED):
            step[quantity] = 0.0
        _add_move(step, unit, bins, y, counts, slope, one, other, width)
        if swap:
            _add_move(step, unit, bins, y, counts, slope, other, one, width)
        gained = step[INFORMATION] * width
        step[TOP_INFORMATION] = max(lead + gained, 0.0) - max(lead, 0.0)
        added = _added_strain(scores, ranks, spans, one, other) + swap * _added_strain(scores, ranks, spans, other, one)
        if _gain(step, change, weight) > toll * added:
            for quantity in range(MOVED):
                change[quantity] -= step[quantity]
            values[one], values[other] = values[other], values[one if swap else other]
            moved[one], moved[other], lead, moves = 1, swap, lead + gained, moves + 1
        else:
            _shift_count(counts, y[one], bins[other], bins[one])
            if swap:
                _shift_count(counts, y[other], bins[one], bins[other])
    return moves


@subkernel
def _binned(spans: Ints, y: Ints, bin_count: int, classes: int) -> tuple[Ints, Floats]:
    """Each row's bin, and the table of bins by classes. These bins only steer, so they need not be pymfe's."""
    bins, counts = np.zeros(len(y), np.int64), np.zeros((bin_count, classes))
    for row in range(len(y)):
        bins[row] = spans[FIRST, row] * bin_count // len(y)
        counts[bins[row], y[row]] += 1
    return bins, counts


@lean_kernel
def _add_move(
    step: Floats, unit: Floats, bins: Ints, y: Ints, counts: Floats, slope: Floats, row: int, source: int, width: int
) -> None:
    """Add the effect of `row` taking the value of `source`, and move it in `counts`."""
    distance = unit[source] - unit[row]
    for quantity in range(SMOOTH):
        # A moment's slope depends on the value alone, and changes on the way.
        ends = slope[quantity, source] if quantity >= SKEWNESS else slope[quantity, row]
        step[quantity] += distance * (slope[quantity, row] + ends) / 2
    old, new, label = bins[row], bins[source], y[row]
    if old != new:
        old_size = new_size = 0.0
        for other in range(counts.shape[1]):
            old_size, new_size = old_size + counts[old, other], new_size + counts[new, other]
        entropy = _entropy_step(old_size, new_size) / (len(y) * width)
        step[ENTROPY] += entropy
        step[INFORMATION] += entropy - _entropy_step(counts[old, label], counts[new, label]) / (len(y) * width)
    _shift_count(counts, label, old, new)


@lean_kernel
def _entropy_step(giver: float, taker: float) -> float:
    """Rows times the rise in entropy when one row moves between two cells of these sizes, nearly."""
    return np.log2((giver - 0.55) / (taker + 0.45))


@lean_kernel
def _shift_count(counts: Floats, label: int, old: int, new: int) -> None:
    counts[old, label] -= 1
    counts[new, label] += 1


@lean_kernel
def _added_strain(scores: Floats, ranks: Ints, spans: Ints, row: int, source: int) -> float:
    after = strain(scores, ranks[row], spans[FIRST, source], spans[LAST, source])
    return after - strain(scores, ranks[row], spans[FIRST, row], spans[LAST, row])


@lean_kernel
def _gain(step: Floats, change: Floats, weight: Floats) -> float:
    gain = 0.0
    for quantity in range(MOVED):
        gain += weight[quantity] * step[quantity] * (2 * change[quantity] - step[quantity])
    return gain
