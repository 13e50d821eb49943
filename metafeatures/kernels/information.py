"""Entropies and mutual information, on pymfe's equal-frequency bins."""

import numpy as np

from metafeatures.arrays import Flags, Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel

# pymfe merges bin edges this close, and adds this much to every joint probability.
_EDGE_TOLERANCE = 1e-8
_JOINT_OFFSET = 1e-8


def bin_count(rows: int) -> int:
    """pymfe's number of bins. Its rounding counts: 1,000 rows get 9."""
    return int(rows ** (1 / 3))


@kernel
def update_information(
    columns: Floats,
    order: Indices,
    y: Indices,
    class_counts: Ints,
    bins: int,
    changed: Ints,
    entropy: Floats,
    information: Floats,
    binary: Flags,
) -> None:
    """Fill in the changed columns' entropy, information about the class, and whether they have two values."""
    class_entropy = _entropy(class_counts, len(y))
    sizes, counts = np.empty(bins + 1, np.int64), np.empty(len(class_counts), np.int64)
    for column in changed:
        values, rows = columns[column], order[column]
        _fill_bin_sizes(values, rows, sizes)
        entropy[column] = _entropy(sizes, len(y))
        information[column] = entropy[column] + class_entropy - _joint_entropy(rows, sizes, y, counts)
        second = _count_up_to(values, rows, values[rows[0]])
        binary[column] = second < len(rows) and values[rows[second]] == values[rows[-1]]


@lean_kernel
def _fill_bin_sizes(values: Floats, rows: Indices, sizes: Ints) -> None:
    """Bins are closed on the right. A merged edge leaves an empty one, and the last takes what remains."""
    bins = len(sizes) - 1
    previous, filled = -np.inf, 0
    for number in range(1, bins + 1):
        edge = _quantile(values, rows, 1.0 if number == bins else number * (1 / bins))
        end = _count_up_to(values, rows, edge) if edge - previous > _EDGE_TOLERANCE else filled
        sizes[number - 1] = end - filled
        previous, filled = edge, end
    sizes[bins] = len(rows) - filled


@lean_kernel
def _quantile(values: Floats, rows: Indices, share: float) -> float:
    """NumPy's linear quantile to the last bit, since an edge one bit lower can move a whole run of ties."""
    position = (len(rows) - 1) * share
    below = int(position)
    low, high = values[rows[below]], values[rows[min(below + 1, len(rows) - 1)]]
    fraction = position - below
    return low + (high - low) * fraction if fraction < 0.5 else high - (high - low) * (1 - fraction)


@lean_kernel
def _count_up_to(values: Floats, rows: Indices, limit: float) -> int:
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) // 2
        if values[rows[middle]] <= limit:
            low = middle + 1
        else:
            high = middle
    return low


@lean_kernel
def _joint_entropy(rows: Indices, sizes: Ints, y: Indices, counts: Ints) -> float:
    total, start = 0.0, 0
    for size in sizes:
        if size == 0:
            continue
        _count_classes(rows, np.uint64(start), np.uint64(start + size), y, counts)
        start += size
        for label in range(len(counts)):
            share = counts[label] / len(rows) + _JOINT_OFFSET
            total -= share * np.log2(share)
    return total


@lean_kernel
def _count_classes(rows: Indices, start: np.uint64, end: np.uint64, y: Indices, counts: Ints) -> None:
    if len(counts) == 2:
        # A sum stays in a register, where each count in memory waits for the one before.
        ones = np.uint64(0)
        for position in range(start, end):
            ones += y[rows[position]]
        counts[0], counts[1] = end - start - ones, ones
    else:
        for label in range(len(counts)):
            counts[label] = 0
        for position in range(start, end):
            counts[y[rows[position]]] += 1


@lean_kernel
def _entropy(counts: Ints, rows: int) -> float:
    total = 0.0
    for count in counts:
        if count > 0:
            total -= count / rows * np.log2(count / rows)
    return total
