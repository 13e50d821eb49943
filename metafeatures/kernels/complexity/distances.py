"""Gower distances between rows, and the two walks that visit the rows in an order of their own.

As in pymfe, a distance is summed in float64 and kept as float32, which decides what counts as a tie.
Distances are never negative, so kernels compare their bits as integers, whose minima use vector instructions.
A `matrix` without rows stands for one that is too large to keep.
"""

import numpy as np

from metafeatures.arrays import Flags, Floats, Ints, Singles
from metafeatures.jit import kernel, lean_kernel, subkernel

_TILE = 32
_NO_EDGE = np.iinfo(np.int64).max
# SciPy takes a distance of up to 1e-8 for a missing edge, so copies of a row are not joined to each other.
_NEGLIGIBLE = int(np.float32(1e-8).view(np.int32))


@kernel
def min_max_scaled(columns: Floats) -> Floats:
    """Each column from 0 to 1, or 0 where it is constant."""
    scaled = np.empty(columns.shape)
    for column in range(len(columns)):
        low = high = columns[column, 0]
        for value in columns[column]:
            low, high = min(low, value), max(high, value)
        factor = 1 / (high - low) if high > low else 0.0
        for row in range(columns.shape[1]):
            scaled[column, row] = (columns[column, row] - low) * factor
    return scaled


@kernel
def all_distances(scaled: Floats) -> Singles:
    rows = scaled.shape[1]
    matrix, sums = np.empty((rows, rows), np.float32), np.empty(rows)
    for row in range(rows):
        _measure(scaled, row, sums, matrix[row, : row + 1])
    # Mirroring a strip at a time keeps the rows that are read in the cache.
    for first in range(0, rows, _TILE):
        last = min(first + _TILE, rows)
        for row in range(last):
            for other in range(np.uint32(max(first, row)), np.uint32(last)):
                matrix[row, other] = matrix[other, row]
    return matrix


@kernel
def distances_from(scaled: Floats, rows: Ints) -> Singles:
    """From each of `rows` to every row."""
    block, sums = np.empty((len(rows), scaled.shape[1]), np.float32), np.empty(scaled.shape[1])
    for place in range(len(rows)):
        _measure(scaled, rows[place], sums, block[place])
    return block


@lean_kernel
def _measure(scaled: Floats, row: int, sums: Floats, found: Singles) -> None:
    """Fill `found` with the distances from `row` to the first rows. Three columns a pass spare loads and stores."""
    width, count = len(scaled), len(found)
    for other in range(count):
        sums[other] = 0.0
    for column in range(0, width - 2, 3):
        first, second, third = scaled[column], scaled[column + 1], scaled[column + 2]
        a, b, c = first[row], second[row], third[row]
        for other in range(count):
            sums[other] += abs(first[other] - a) + abs(second[other] - b) + abs(third[other] - c)
    for column in range(width - width % 3, width):
        first, a = scaled[column], scaled[column, row]
        for other in range(count):
            sums[other] += abs(first[other] - a)
    share = 1 / width
    for other in range(count):
        found[other] = sums[other] * share


@subkernel
def _row_of(matrix: Singles, scaled: Floats, row: int, sums: Floats, spare: Singles) -> Singles:
    if len(matrix) > 0:
        return matrix[row]
    _measure(scaled, row, sums, spare)
    return spare


@kernel
def minimum_spanning_tree(matrix: Singles, scaled: Floats) -> Ints:
    """The edges, (edges, 2), by Prim's algorithm. Of equal edges, that of the lower rows wins, as in SciPy.

    An edge is one integer: its length's bits, then 16 bits for each end.
    """
    rows = scaled.shape[1]
    sums, spare = np.empty(rows), np.empty(rows, np.float32)
    edges, shortest, joined = np.empty((rows - 1, 2), np.int64), np.full(rows, _NO_EDGE), np.zeros(rows, np.int64)
    row = 0
    for count in range(rows - 1):
        joined[row] = shortest[row] = _NO_EDGE
        edge = _relax(_row_of(matrix, scaled, row, sums, spare), row, joined, shortest)
        if edge == _NO_EDGE:
            return edges[:count]
        low, high = edge >> 16 & 0xFFFF, edge & 0xFFFF
        edges[count, 0], edges[count, 1] = low, high
        row = high if joined[low] else low
    return edges


@lean_kernel
def _relax(lengths: Singles, row: int, joined: Ints, shortest: Ints) -> int:
    """Offer the edges of a newly joined row to the rows outside the tree. Returns the shortest edge that leaves it."""
    best = _NO_EDGE
    for other in range(len(lengths)):
        length = np.int64(np.float32(lengths[other]).view(np.int32))
        edge = length << 32 | (other << 16 | row if other < row else row << 16 | other) | joined[other]
        edge = min(edge if length > _NEGLIGIBLE else _NO_EDGE, shortest[other])
        shortest[other] = edge
        best = min(best, edge)
    return best


@kernel
def unabsorbed(matrix: Singles, scaled: Floats, radii: Singles, turns: Ints) -> Flags:
    """The spheres that are left when each in its turn, if it is still there, absorbs those centred inside it."""
    rows = len(radii)
    sums, spare, left = np.empty(rows), np.empty(rows, np.float32), np.ones(rows, np.bool_)
    for row in turns:
        if left[row]:
            lengths, radius = _row_of(matrix, scaled, row, sums, spare), radii[row]
            for other in range(rows):
                left[other] &= lengths[other] > radius
            left[row] = True
    return left
