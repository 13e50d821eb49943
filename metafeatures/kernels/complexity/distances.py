"""Gower distances between rows, and the two walks that visit the rows in an order of their own.

As in pymfe, a distance is summed in float64 and kept as float32, which decides what counts as a tie.
Distances are never negative, so kernels compare their bits as integers, whose minima use vector instructions.
A `matrix` without rows stands for one that is too large to keep.
"""

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Bits, Flags, Floats, Ints, Singles
from metafeatures.jit import kernel, lean_kernel, subkernel

_TILE = 32
_NO_EDGE, _NO_ENDS = np.iinfo(np.int32).max, 0xFFFF << 16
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
    """The edges, (edges, 2), by Prim's algorithm. Of equal edges, that of the lower rows wins, as in SciPy."""
    rows = scaled.shape[1]
    sums, spare, edges = np.empty(rows), np.empty(rows, np.float32), np.empty((rows - 1, 2), np.int64)
    shortest, sources = np.full(rows, _NO_EDGE, np.int32), np.zeros(rows, np.int32)
    floors, row = np.full(rows, _NEGLIGIBLE, np.int32), 0
    for count in range(rows - 1):
        floors[row] = shortest[row] = _NO_EDGE
        length = _relax(_row_of(matrix, scaled, row, sums, spare), row, floors, shortest, sources)
        if length == _NO_EDGE:
            return edges[:count]
        low, high = _lowest_ends(shortest, length, sources)
        edges[count, 0], edges[count, 1] = low, high
        row = high if floors[low] == _NO_EDGE else low
    return edges


@lean_kernel
def _relax(lengths: Singles, row: int, floors: Bits, shortest: Bits, sources: NDArray[np.int32]) -> int:
    """Offer each row its edge to a newly joined one. Returns the length of the shortest edge that leaves the tree.

    An edge counts only if it is longer than the row's floor, which none is once the row has joined.
    """
    best, joined = np.int32(_NO_EDGE), np.int32(row)
    for other in range(len(lengths)):
        length, held, source = np.float32(lengths[other]).view(np.int32), shortest[other], sources[other]
        length = length if length > floors[other] else np.int32(_NO_EDGE)
        sources[other] = joined if length < held else min(joined, source) if length == held else source
        shortest[other] = min(length, held)
        best = min(best, min(length, held))
    return int(best)


@lean_kernel
def _lowest_ends(shortest: Bits, length: int, sources: NDArray[np.int32]) -> tuple[int, int]:
    """Of the edges of this length, the first in the order of their ends, which take 16 bits each of one integer."""
    lowest, wanted = np.uint32(_NO_ENDS), np.int32(length)
    for other in range(len(shortest)):
        ends = min(np.uint32(other << 16 | sources[other]), np.uint32(sources[other] << 16 | other))
        # A choice between two values here would lose the vector instructions.
        lowest = min(lowest, np.uint32(ends | _NO_ENDS * (shortest[other] != wanted)))
    return divmod(int(np.int64(lowest)), 2**16)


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
