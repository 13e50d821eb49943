"""Gower distances between rows, and the two walks that visit the rows in an order of their own.

As in pymfe, a distance is summed in float64 and kept as float32, which decides what counts as a tie.
Distances are never negative, so kernels compare their bits as integers, whose minima use vector instructions.
A `matrix` without rows stands for one that is too large to keep.
"""

import numpy as np
from numpy.typing import NDArray

from metafeatures import lanes
from metafeatures.arrays import Bits, Flags, Floats, Ints, Singles
from metafeatures.jit import kernel, lean_kernel, subkernel
from metafeatures.lanes import LANES

# The distances to this many rows are summed side by side.
_TILE = 4 * LANES
_NO_EDGE = np.iinfo(np.int32).max
# An edge's two ends share one 32-bit integer.
_END_BITS = 16
_NO_ENDS = (2**_END_BITS - 1) << _END_BITS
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
    matrix = np.empty((rows, rows), np.float32)
    for first in range(0, rows, _TILE):
        for row in range(first, rows):
            _measure_tile(scaled, row, first, matrix[row])
        _mirror_tile(matrix, first)
    return matrix


@lean_kernel
def _mirror_tile(matrix: Singles, first: int) -> None:
    """Copy a tile's columns to its rows, beyond the diagonal."""
    for other in range(np.uint64(first + _TILE), np.uint64(len(matrix))):
        for place in range(_TILE):
            matrix[np.uint64(first + place), other] = matrix[other, np.uint64(first + place)]


@kernel
def distances_from(scaled: Floats, rows: Ints) -> Singles:
    """From each of `rows` to every row."""
    block = np.empty((len(rows), scaled.shape[1]), np.float32)
    for first in range(0, scaled.shape[1], _TILE):
        for place in range(len(rows)):
            _measure_tile(scaled, rows[place], first, block[place])
    return block


@subkernel
def _row_of(matrix: Singles, scaled: Floats, row: int, spare: Singles) -> Singles:
    if len(matrix) > 0:
        return matrix[row]
    for first in range(0, len(spare), _TILE):
        _measure_tile(scaled, row, first, spare)
    return spare


@lean_kernel
def _measure_tile(scaled: Floats, row: int, first: int, found: Singles) -> None:
    """Fill in the distances from `row` to a tile of rows. A table's last tile overlaps the one before it."""
    if len(found) < _TILE:
        _measure_singly(scaled, row, found)
        return
    first, share = min(first, len(found) - _TILE), lanes.filled(1 / len(scaled))
    a = b = c = d = lanes.filled(0.0)
    for column in range(len(scaled)):
        values, own = scaled[column], lanes.filled(scaled[column, np.uint64(row)])
        a = lanes.add_product(a, share, lanes.gap(own, lanes.load(values, first)))
        b = lanes.add_product(b, share, lanes.gap(own, lanes.load(values, first + LANES)))
        c = lanes.add_product(c, share, lanes.gap(own, lanes.load(values, first + 2 * LANES)))
        d = lanes.add_product(d, share, lanes.gap(own, lanes.load(values, first + 3 * LANES)))
    lanes.store(found, first, a)
    lanes.store(found, first + LANES, b)
    lanes.store(found, first + 2 * LANES, c)
    lanes.store(found, first + 3 * LANES, d)


@lean_kernel
def _measure_singly(scaled: Floats, row: int, found: Singles) -> None:
    for other in range(len(found)):
        total = 0.0
        for column in range(len(scaled)):
            total += abs(scaled[column, row] - scaled[column, other])
        found[other] = total / len(scaled)


@kernel
def minimum_spanning_tree(matrix: Singles, scaled: Floats) -> Ints:
    """The edges, (edges, 2), by Prim's algorithm. Of equal edges, that of the lower rows wins, as in SciPy."""
    rows = scaled.shape[1]
    spare, edges = np.empty(rows, np.float32), np.empty((rows - 1, 2), np.int64)
    shortest, sources = np.full(rows, _NO_EDGE, np.int32), np.zeros(rows, np.int32)
    floors, row = np.full(rows, _NEGLIGIBLE, np.int32), 0
    for count in range(rows - 1):
        floors[row] = shortest[row] = _NO_EDGE
        length = _relax(_row_of(matrix, scaled, row, spare), row, floors, shortest, sources)
        if length == _NO_EDGE:
            return edges[:count]
        low, high = _lowest_ends(shortest, length, sources)
        edges[count, 0], edges[count, 1] = low, high
        row = high if floors[low] == _NO_EDGE else low
    return edges


@lean_kernel
def _relax(lengths: Singles, row: int, floors: Bits, shortest: Bits, sources: NDArray[np.int32]) -> int:
    """Offer each row its edge to a newly joined one. Returns the length of the shortest edge that leaves the tree."""
    best, joined = np.int32(_NO_EDGE), np.int32(row)
    for other in range(len(lengths)):
        offered, held = _counted_length(lengths[other], floors[other]), shortest[other]
        sources[other] = _better_source(offered, joined, held, sources[other])
        shortest[other] = min(offered, held)
        best = min(best, min(offered, held))
    return int(best)


@lean_kernel
def _counted_length(length: np.float32, floor: np.int32) -> np.int32:
    """An edge counts only if it is longer than the row's floor, which none is once the row has joined."""
    bits = np.float32(length).view(np.int32)
    return bits if bits > floor else np.int32(_NO_EDGE)


@lean_kernel
def _better_source(offered: np.int32, joined: np.int32, held: np.int32, source: np.int32) -> np.int32:
    """The row at the far end of the shorter edge, or the lower row if the two are as long."""
    if offered == held:
        return min(joined, source)
    return joined if offered < held else source


@lean_kernel
def _lowest_ends(shortest: Bits, length: int, sources: NDArray[np.int32]) -> tuple[int, int]:
    """Of the edges of this length, the first in the order of their ends."""
    lowest, wanted = np.uint32(_NO_ENDS), np.int32(length)
    for row in range(len(shortest)):
        lowest = min(lowest, _last_unless(shortest[row] == wanted, _packed_ends(row, sources[row])))
    return divmod(int(np.int64(lowest)), 2**_END_BITS)


@lean_kernel
def _packed_ends(one: int, other: int) -> np.uint32:
    """An integer that sorts by an edge's lower end, and then by its higher one."""
    return min(np.uint32(one << _END_BITS | other), np.uint32(other << _END_BITS | one))


@lean_kernel
def _last_unless(is_wanted: bool, ends: np.uint32) -> np.uint32:
    """An `if` here would cost the caller's loop its vector instructions."""
    return np.uint32(ends | _NO_ENDS * (not is_wanted))


@kernel
def unabsorbed(matrix: Singles, scaled: Floats, radii: Singles, turns: Ints) -> Flags:
    """The spheres that are left when each in its turn, if it is still there, absorbs those centred inside it."""
    rows = len(radii)
    # Flags as wide as the distances need no packing in the loop.
    spare, left = np.empty(rows, np.float32), np.full(rows, 1, np.int32)
    for row in turns:
        if left[row]:
            lengths, radius = _row_of(matrix, scaled, row, spare), radii[row]
            for other in range(rows):
                left[other] &= lengths[other] > radius
            left[row] = 1
    return left > 0
