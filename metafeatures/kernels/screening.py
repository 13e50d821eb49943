"""Ruling out the columns that cannot hold a node's best split, in a long table of two classes.

A cut's Gini gain is a weight times the square of an excess: the second class's rows before the cut, less the number
to be expected there. Weights and expectations are the same for every column. So with ties ignored, a column's highest
gain is found eight cuts at a time and without a branch, which is several times quicker than the tree's exact scan.
"""

from typing import NamedTuple

import numpy as np

from metafeatures import lanes
from metafeatures.arrays import Flags, Floats, Indices, Ints, Singles
from metafeatures.jit import lean_kernel
from metafeatures.kernels.partition import BITS
from metafeatures.lanes import NARROW_LANES

# On shorter tables, the time saved is not worth the compiling.
_LEAST_ROWS = 2000
_PROBES = 16
# float32 rounds the root of a gain by less than this, for each row of the node.
_ROUNDING = 1e-6
# For each byte, the number of ones up to each of its bits.
_RUNNING_ONES = BITS.cumsum(axis=1, dtype=np.float32).ravel()


class Screen(NamedTuple):
    """`ceilings` has a gain for each column that none of its cuts exceeds. It is infinite unless the column is `fine`.

    The other arrays are for one node at a time, and have an entry for each cut.
    """

    fine: Flags
    ceilings: Floats
    expected: Singles
    weights: Singles


def screen_for(columns: Floats, order: Indices, classes: int) -> Screen | None:
    """A screen, if it can help. Long runs of ties hide many cuts, and would leave a column's ceiling far too high."""
    width, length = columns.shape
    if classes != 2 or length < _LEAST_ROWS:
        return None
    probes = np.take_along_axis(columns, order[:, :: length // _PROBES], axis=1)
    with np.errstate(over="ignore"):
        probes = probes.astype(np.float32)
    fine = np.logical_and.reduce(probes[:, 1:] > probes[:, :-1], axis=1)
    if not fine.any():
        return None
    expected, weights = np.empty((2, length + NARROW_LANES), np.float32)
    return Screen(fine, np.full(width, np.inf), expected, weights)


@lean_kernel
def set_ceilings(screen: Screen, ranked: Indices, start: int, end: int, varying: Ints, all_ones: int) -> float:
    """Set the `varying` columns' ceilings at a node. Returns a gain that its best split beats, unless ties hide it."""
    size, top = end - start, 0.0
    _weigh_cuts(screen, size, all_ones)
    for column in varying:
        if screen.fine[column]:
            root = np.sqrt(np.float64(_highest_gain(screen, ranked[column], start, size - 1)))
            screen.ceilings[column], top = (root + _ROUNDING * size) ** 2, max(top, root)
    return (top - _ROUNDING * size) ** 2


@lean_kernel
def _weigh_cuts(screen: Screen, size: int, all_ones: int) -> None:
    """Cuts without weight fill the last lanes."""
    rate, rows = np.float32(all_ones / size), np.float32(size)
    for cut in range(size + NARROW_LANES):
        below = np.float32(np.int32(cut + 1))
        screen.expected[cut] = below * rate
        screen.weights[cut] = (rows + rows) / (below * (rows - below)) if below < rows else np.float32(0)


@lean_kernel
def _highest_gain(screen: Screen, entries: Indices, start: int, cuts: int) -> np.float32:
    highest = ones = lanes.filled(np.float32(0))
    for cut in range(0, cuts, NARROW_LANES):
        pattern = NARROW_LANES * lanes.odd_bits(lanes.load(entries, start + cut))
        excess = ones + lanes.load(_RUNNING_ONES, pattern) - lanes.load(screen.expected, cut)
        highest = lanes.maximum(highest, excess * excess * lanes.load(screen.weights, cut))
        ones = ones + lanes.filled(_RUNNING_ONES[pattern + NARROW_LANES - 1])
    return np.float32(lanes.largest(highest))
