"""How the columns spread, and how far the classes overlap in them."""

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel, subkernel

# 1 for the rows of one class of a pair, 2 for those of the other, and 0 for the rest.
Sides = NDArray[np.uint8]


@kernel
def within_shares(columns: Floats, codes: Indices, counts: Ints) -> Floats:
    """The share of each column's variance that lies within the classes, which is pymfe's f1."""
    shares, means = np.empty(len(columns)), np.zeros((len(counts), len(columns)))
    # Going row by row, no sum waits for the one before it.
    for row in range(len(codes)):
        for column in range(len(columns)):
            # Measuring from the first value makes a constant column exactly zero, and so NaN below.
            means[codes[row], column] += columns[column, row] - columns[column, 0]
    for column in range(len(columns)):
        values = columns[column]
        mean = within = between = 0.0
        for label in range(len(counts)):
            mean += means[label, column] / len(values)
            means[label, column] /= counts[label]
        for label in range(len(counts)):
            between += counts[label] * (means[label, column] - mean) ** 2
        for row in range(len(values)):
            within += (values[row] - values[0] - means[codes[row], column]) ** 2
        shares[column] = within / (within + between)
    return shares


@kernel
def deviations(columns: Floats) -> Floats:
    """From each column's mean, as shares of the largest, so that products cannot overflow. NaN if all are 0."""
    found, extent = np.empty(columns.shape), 0.0
    for column in range(len(columns)):
        mean = columns[column].sum() / columns.shape[1]
        for row in range(columns.shape[1]):
            found[column, row] = columns[column, row] - mean
            extent = max(extent, abs(found[column, row]))
    for column in range(len(columns)):
        for row in range(columns.shape[1]):
            found[column, row] /= extent
    return found


@kernel
def pair_overlaps(columns: Floats, order: Indices, codes: Indices, counts: Ints) -> Floats:
    """f2, f3 and f4 of each pair of classes, (3, pairs)."""
    found, pair = np.empty((3, len(counts) * (len(counts) - 1) // 2)), 0
    pair_order, sides = np.empty(order.shape, np.uint32), np.empty(len(codes), np.uint8)
    for one in range(len(counts)):
        for other in range(one + 1, len(counts)):
            for row in range(len(codes)):
                sides[row] = (codes[row] == one) + 2 * (codes[row] == other)
            size = _keep_sided(order, len(codes), sides, pair_order)
            found[0, pair], found[1, pair], found[2, pair] = _overlaps(columns, pair_order, size, sides)
            pair += 1
    return found


@subkernel
def _keep_sided(order: Indices, size: int, sides: Sides, kept: Indices) -> int:
    count = 0
    for column in range(len(order)):
        count = 0
        for place in range(size):
            row = kept[column, np.uint64(count)] = order[column, place]
            count += sides[row] > 0
    return count


@subkernel
def _overlaps(columns: Floats, order: Indices, size: int, sides: Sides) -> tuple[float, float, float]:
    """Column after column, the one that tells most rows apart removes them. A removed row's side becomes 0."""
    used, volume, first_share, left = np.zeros(len(columns), np.bool_), 1.0, 0.0, size
    for turn in range(len(columns)):
        best, most, best_low, best_high = 0, -1, 0.0, 0.0
        for column in range(len(columns)):
            if not used[column]:
                values, rows = columns[column], order[column]
                low, below = _pure_end(values, rows, sides, 0, size, 1)
                high, above = _pure_end(values, rows, sides, size - 1, -1, -1)
                outside = below + above if low <= high else left
                if turn == 0:
                    volume *= max(high - low, 0.0) / (values[rows[size - 1]] - values[rows[0]])
                if outside > most:
                    best, most, best_low, best_high = column, outside, low, high
                # Only the first turn needs the other columns once one has told every row apart.
                if most == left and turn > 0:
                    break
        used[best], left = True, left - most
        if turn == 0:
            first_share = left / size
        if most == 0 or left == 0:
            break
        for row in range(len(sides)):
            sides[row] *= best_low <= columns[best, row] <= best_high
    return volume, first_share, left / size


@lean_kernel
def _pure_end(values: Floats, rows: Indices, sides: Sides, start: int, stop: int, step: int) -> tuple[float, int]:
    """Going in from one end: the value at which both classes have been seen, and the number of rows before it."""
    seen, passed, before, latest = 0, 0, 0, np.nan
    for place in range(start, stop, step):
        row = rows[np.uint64(place)]
        if sides[row]:
            if values[row] != latest:
                latest, before = values[row], passed
            seen, passed = seen | sides[row], passed + 1
            if seen == 3:
                return latest, before
    return step * np.inf, passed
