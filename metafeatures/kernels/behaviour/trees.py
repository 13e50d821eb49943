"""A shallow Gini tree on binned columns, under repeated cross-validation.

Nodes are numbered as in a heap: the root is 1, and node k has the children 2k and 2k + 1.
"""

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints, Singles
from metafeatures.jit import kernel, lean_kernel, subkernel
from metafeatures.kernels.behaviour.points import Bins

FOLDS, DEPTH = 3, 6
_NODES = 2 ** (DEPTH + 1)
# A node's class shares start with this many points in its parent's shares.
_PRIOR = 2.0
# A later split must be better by this much, so that rounding does not break ties.
_MARGIN = 1e-9
_START, _END, _COLUMN, _LAST_LEFT = range(4)


@kernel
def tree_votes(bins: Bins, mass: Floats, folds: Ints) -> tuple[Floats, Singles]:
    """What the trees that did not see a point say, summed over the repeats of `folds`, (repeats, points).

    Returns the class shares in its leaf less those in the root, (classes, points), and the
    fall in impurity that each column gave those trees, (points, columns).
    """
    (width, count), classes = bins.shape, len(mass)
    cells, firsts = _cells(bins)
    points, labels = _cases(mass)
    votes, importance = np.zeros((classes, count)), np.zeros((count, width), np.float32)
    cases, totals, counts = np.zeros(len(points), np.uint32), np.zeros(classes), np.zeros((classes, firsts[-1]))
    for repeat in range(len(folds)):
        for fold in range(FOLDS):
            nodes, shares, gains = np.zeros((_NODES, 4), np.int64), np.zeros((_NODES, classes)), np.zeros(width)
            for case in range(len(points)):
                cases[nodes[1, _END]] = case
                nodes[1, _END] += folds[repeat, points[case]] != fold
            _grow(cells, firsts, points, labels, mass, cases, totals, counts, nodes, shares, gains)
            for point in range(count):
                if folds[repeat, point] == fold:
                    leaf = _leaf_of(cells, point, nodes)
                    for label in range(classes):
                        votes[label, point] += shares[leaf, label] - shares[1, label]
                    for column in range(width):
                        importance[point, column] += gains[column]
    return votes, importance


@subkernel
def _cells(bins: Bins) -> tuple[Indices, Ints]:
    """The bins numbered on through all columns, (points, columns), and the number at which each column starts."""
    width, count = bins.shape
    cells, firsts = np.zeros((count, width), np.uint32), np.zeros(width + 1, np.int64)
    for column in range(width):
        for point in range(count):
            cells[point, column] = firsts[column] + bins[column, point]
            firsts[column + 1] = max(firsts[column + 1], cells[point, column] + 1)
    return cells, firsts


@subkernel
def _cases(mass: Floats) -> tuple[Indices, Indices]:
    """Every pair of a point and a class that it has rows of."""
    points, labels, count = np.zeros(mass.size + 1, np.uint32), np.zeros(mass.size + 1, np.uint32), 0
    for point in range(mass.shape[1]):
        for label in range(len(mass)):
            points[count], labels[count] = point, label
            count += mass[label, point] > 0
    return points[:count], labels[:count]


@lean_kernel
def _grow(
    cells: Indices,
    firsts: Ints,
    points: Indices,
    labels: Indices,
    mass: Floats,
    cases: Indices,
    totals: Floats,
    counts: Floats,
    nodes: Ints,
    shares: Floats,
    gains: Floats,
) -> None:
    """Grow from the root's `cases`, and fill in `nodes`, their class `shares` and the columns' `gains`.

    A leaf's children hold no cases. `totals` and `counts` are working space.
    """
    for node in range(1, _NODES):
        start, end = nodes[node, _START], nodes[node, _END]
        if start == end:
            continue
        is_mixed = _fill_shares(cases[start:end], points, labels, mass, node, totals, shares)
        if not is_mixed or 2 * node >= _NODES:
            continue
        _fill_counts(cases[start:end], points, labels, mass, cells, counts)
        column, last_left, gain = _best_split(counts, firsts, totals)
        if gain > 0:
            cut = start + _partition(cases[start:end], points, cells, column, last_left)
            nodes[node, _COLUMN], nodes[node, _LAST_LEFT], gains[column] = column, last_left, gains[column] + gain
            nodes[2 * node, _START], nodes[2 * node, _END] = start, cut
            nodes[2 * node + 1, _START], nodes[2 * node + 1, _END] = cut, end


@lean_kernel
def _fill_shares(
    cases: Indices, points: Indices, labels: Indices, mass: Floats, node: int, totals: Floats, shares: Floats
) -> bool:
    """Fill in a node's class totals and shares, and say whether it has several classes."""
    size, is_mixed, prior = 0.0, False, _PRIOR if node > 1 else 0.0
    for label in range(len(totals)):
        totals[label] = 0.0
    for case in cases:
        totals[labels[case]] += mass[labels[case], points[case]]
        size, is_mixed = size + mass[labels[case], points[case]], is_mixed | (labels[case] != labels[cases[0]])
    for label in range(len(totals)):
        shares[node, label] = (totals[label] + prior * shares[node // 2, label]) / (size + prior)
    return is_mixed


@lean_kernel
def _fill_counts(
    cases: Indices, points: Indices, labels: Indices, mass: Floats, cells: Indices, counts: Floats
) -> None:
    for label in range(len(counts)):
        for cell in range(counts.shape[1]):
            counts[label, cell] = 0.0
    for case in cases:
        point, label = points[case], labels[case]
        amount = mass[label, point]
        for column in range(cells.shape[1]):
            counts[label, cells[point, column]] += amount


@lean_kernel
def _best_split(counts: Floats, firsts: Ints, totals: Floats) -> tuple[int, int, float]:
    """The best column, its last cell that goes left, and the gain. `counts` are made cumulative on the way."""
    size = squares = 0.0
    for total in totals:
        size, squares = size + total, squares + total * total
    best_column, best_cell, best = 0, 0, squares / size
    for column in range(len(firsts) - 1):
        for cell in range(firsts[column], firsts[column + 1] - 1):
            left = left_squares = right_squares = 0.0
            for label in range(len(totals)):
                count = counts[label, cell]
                counts[label, cell + 1] += count
                left, left_squares = left + count, left_squares + count * count
                right_squares += (totals[label] - count) * (totals[label] - count)
            right = size - left
            purity = left_squares * right + right_squares * left
            if min(left, right) > _MARGIN and purity > (best + _MARGIN) * left * right:
                best_column, best_cell, best = column, cell, purity / (left * right)
    return best_column, best_cell, best - squares / size


@lean_kernel
def _partition(cases: Indices, points: Indices, cells: Indices, column: int, last_left: int) -> int:
    """Move the cases that go left to the front, and return their number."""
    cut = 0
    for position in range(len(cases)):
        case = cases[position]
        cases[position], cases[cut] = cases[cut], case
        cut += cells[points[case], column] <= last_left
    return cut


@lean_kernel
def _leaf_of(cells: Indices, point: int, nodes: Ints) -> int:
    node = 1
    while 2 * node < _NODES and nodes[2 * node, _END] > 0:
        node = 2 * node + (cells[point, nodes[node, _COLUMN]] > nodes[node, _LAST_LEFT])
    return node
