"""Ranks, and the Euclidean minimum spanning tree with each row's nearest neighbour."""

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel


@kernel
def unit_ranks(columns: Floats, order: Indices) -> Floats:
    """Each column's ranks, centred and scaled to length 1, so that their products are Spearman correlations."""
    ranks = np.zeros(columns.shape)
    for column in range(len(columns)):
        squares = _fill_centred_ranks(columns[column], order[column], ranks[column])
        for row in range(columns.shape[1]):
            ranks[column, row] /= np.sqrt(squares) if squares > 0 else 1.0
    return ranks


@lean_kernel
def _fill_centred_ranks(values: Floats, order: Indices, ranks: Floats) -> float:
    """Tied rows share their mean rank. Returns the sum of the squares."""
    start, squares = 0, 0.0
    for end in range(1, len(order) + 1):
        if end == len(order) or values[order[end]] != values[order[start]]:
            rank = (start + end - len(order)) / 2
            for position in range(start, end):
                ranks[order[position]] = rank
            squares, start = squares + (end - start) * rank * rank, end
    return squares


@kernel
def spanning_tree(columns: Floats) -> tuple[Ints, Ints]:
    """Each row's parent in the tree, where the last row is its own, and each row's nearest other row.

    Prim's algorithm meets every pair of rows once, so no matrix is kept. The rows that are still outside
    the tree stay at the front of a copy, where one pass measures them all.
    """
    count = columns.shape[1]
    waiting, rows, distances = columns.copy(), np.arange(count), np.zeros(count)
    parent, to_tree = np.arange(count), np.full(count, np.inf)
    nearest, to_nearest = np.arange(count), np.full(count, np.inf)
    for outside in range(count - 1, 0, -1):
        _fill_squared_distances(waiting, outside, distances)
        joined, closest = rows[outside], 0
        for place in range(outside):
            _offer(joined, rows[place], distances[place], parent, to_tree)
            _offer(joined, rows[place], distances[place], nearest, to_nearest)
            _offer(rows[place], joined, distances[place], nearest, to_nearest)
            if to_tree[rows[place]] < to_tree[rows[closest]]:
                closest = place
        _swap(waiting, rows, closest, outside - 1)
    return parent, nearest


@lean_kernel
def _fill_squared_distances(columns: Floats, last: int, distances: Floats) -> None:
    """From the row at `last` to each row before it."""
    for place in range(last):
        distances[place] = 0
    for column in range(len(columns)):
        values, own = columns[column], columns[column, last]
        for place in range(last):
            distances[place] += (values[place] - own) ** 2


@lean_kernel
def _offer(candidate: int, row: int, distance: float, best: Ints, least: Floats) -> None:
    if distance < least[row]:
        best[row], least[row] = candidate, distance


@lean_kernel
def _swap(columns: Floats, rows: Ints, one: int, other: int) -> None:
    rows[one], rows[other] = rows[other], rows[one]
    for column in range(len(columns)):
        columns[column, one], columns[column, other] = columns[column, other], columns[column, one]
