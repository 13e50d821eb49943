"""Ruling out the columns that cannot hold a node's best split, in a long table of two classes.

A cut's Gini gain is a weight times the square of an excess: the second class's rows before the cut, less the number
to be expected there. Weights and expectations are the same for every column. So with ties ignored, a column's highest
gain takes two loops without a branch, which are several times quicker than the tree's exact scan.
"""

from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Flags, Floats, Indices, Ints, Singles
from metafeatures.jit import lean_kernel

# On shorter tables, the time saved is not worth the compiling.
_LEAST_ROWS = 2000
_PROBES = 16
# float32 rounds the root of a gain by less than this, for each row of the node.
_ROUNDING = 1e-6
# A loop of a multiple of this length runs in vector instructions to its end.
_LANES = 32


class Screen(NamedTuple):
    """`ceilings` has a gain for each column that none of its cuts exceeds. It is infinite unless the column is `fine`.

    The other arrays are for one node at a time, and have an entry for each cut.
    """

    fine: Flags
    ceilings: Floats
    ones: Indices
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
    expected, weights = np.empty((2, length + _LANES), np.float32)
    return Screen(fine, np.full(width, np.inf), np.zeros(length + _LANES, np.uint32), expected, weights)


@lean_kernel
def set_ceilings(
    screen: Screen, order: Indices, y: Indices, start: int, end: int, varying: Ints, all_ones: int
) -> float:
    """Set the `varying` columns' ceilings at a node. Returns a gain that its best split beats, unless ties hide it."""
    size, top = end - start, 0.0
    cuts = _weigh_cuts(screen, size, all_ones)
    for column in varying:
        if screen.fine[column]:
            _count_ones(order[column, start:end], y, screen.ones)
            root = np.sqrt(np.float64(_highest_gain(screen, cuts)))
            screen.ceilings[column], top = (root + _ROUNDING * size) ** 2, max(top, root)
    return (top - _ROUNDING * size) ** 2


@lean_kernel
def _weigh_cuts(screen: Screen, size: int, all_ones: int) -> int:
    """Returns the number of cuts, with some that have no weight to fill the last lanes."""
    cuts = (size + _LANES - 2) // _LANES * _LANES
    rate, rows = np.float32(all_ones / size), np.float32(size)
    for cut in range(cuts):
        below = np.float32(np.int32(cut + 1))
        screen.expected[cut] = below * rate
        screen.weights[cut] = (rows + rows) / (below * (rows - below)) if below < rows else np.float32(0)
    return cuts


@lean_kernel
def _count_ones(ranked: Indices, y: Indices, ones: Indices) -> None:
    count = 0
    for position in range(len(ranked)):
        count += y[ranked[position]]
        ones[position] = count


@lean_kernel
def _highest_gain(screen: Screen, cuts: int) -> np.float32:
    """Gains are compared by their bits, since only the maximum of integers uses vector instructions."""
    highest = np.int32(0)
    for cut in range(cuts):
        excess = np.float32(np.int32(screen.ones[cut])) - screen.expected[cut]
        highest = max(highest, np.float32(excess * excess * screen.weights[cut]).view(np.int32))
    return np.int32(highest).view(np.float32)
