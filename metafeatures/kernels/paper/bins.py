"""Entropy and information gain on the bins of Fayyad and Irani (1993).

A stretch of sorted values is cut where the class entropy falls most, if the bits saved pay for
describing the cut, and both parts are then treated alike. Naming the cut costs log2 of the number
of places where the value changes, as in the paper's program, not Fayyad and Irani's log2(rows - 1).

Entropies here are totals over rows, in bits, from the table ``n_log_n[n] = n * log2(n)``.
"""

import math

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel

# Of cuts that differ only by rounding, the first wins.
_ROUNDING = 1e-9


@kernel
def update_information(
    columns: Floats,
    order: Indices,
    y: Indices,
    classes: int,
    n_log_n: Floats,
    changed: Ints,
    entropy: Floats,
    information: Floats,
) -> None:
    """Fill in each changed column's entropy and information gain, in bits a row."""
    below = np.empty((len(y) + 1, classes + 1), np.uint32)
    waiting = np.empty((len(y) + 1, 2), np.int64)
    for column in changed:
        levels = _count_below(columns[column], order[column], y, below)
        entropy[column], information[column] = _bin_column(below, levels, n_log_n, waiting)


@lean_kernel
def _count_below(values: Floats, order: Indices, y: Indices, below: Indices) -> int:
    """Row k of `below` counts each class, and last all rows, over the k lowest distinct values."""
    classes, levels = below.shape[1] - 1, 0
    for label in range(classes + 1):
        below[0, label] = 0
    if classes == 2:
        ones = 0
        for position in range(1, len(y) + 1):
            row = order[position - 1]
            ones += y[row]
            if position == len(y) or values[row] < values[order[position]]:
                levels += 1
                below[levels, 0], below[levels, 1], below[levels, 2] = position - ones, ones, position
        return levels
    for position in range(len(y)):
        if position == 0 or values[order[position - 1]] < values[order[position]]:
            levels += 1
            for label in range(classes):
                below[levels, label] = below[levels - 1, label]
        below[levels, y[order[position]]] += 1
        below[levels, classes] = position + 1
    return levels


@lean_kernel
def _bin_column(below: Indices, levels: int, n_log_n: Floats, waiting: Ints) -> tuple[float, float]:
    """Each accepted cut adds to both totals. A stretch is the levels after `first`, up to `last`."""
    rows = below[levels, -1]
    entropy = information = 0.0
    waiting[0, 0], waiting[0, 1] = 0, levels
    pending = 1
    while pending > 0:
        pending -= 1
        first, last = waiting[pending, 0], waiting[pending, 1]
        cut = _best_cut(below, first, last, n_log_n)
        if cut < 0:
            continue
        gain, class_cost = _gain_and_class_cost(below, first, cut, last, n_log_n)
        if gain <= max(class_cost + math.log2(last - first - 1), _ROUNDING):
            continue
        left, right = below[cut, -1] - below[first, -1], below[last, -1] - below[cut, -1]
        entropy += n_log_n[left + right] - n_log_n[left] - n_log_n[right]
        information += gain
        waiting[pending, 0], waiting[pending, 1] = first, cut
        waiting[pending + 1, 0], waiting[pending + 1, 1] = cut, last
        pending += 2
    return entropy / rows, information / rows


@lean_kernel
def _best_cut(below: Indices, first: int, last: int, n_log_n: Floats) -> int:
    """The level after which a cut leaves the least class entropy, or -1 if there is one level."""
    classes = below.shape[1] - 1
    least, best = np.inf, -1
    for cut in range(first + 1, last):
        left_over = _both_sides(below, first, cut, last, classes, n_log_n)
        for label in range(classes):
            left_over -= _both_sides(below, first, cut, last, label, n_log_n)
        if left_over < least:
            least, best = left_over - _ROUNDING, cut
    return best


@lean_kernel
def _both_sides(below: Indices, first: int, cut: int, last: int, label: int, n_log_n: Floats) -> float:
    column = np.uint64(label)
    middle = below[np.uint64(cut), column]
    return n_log_n[middle - below[np.uint64(first), column]] + n_log_n[below[np.uint64(last), column] - middle]


@lean_kernel
def _gain_and_class_cost(below: Indices, first: int, cut: int, last: int, n_log_n: Floats) -> tuple[float, float]:
    """The bits that a cut saves, and the paper's delta: the bits that its two class codes cost."""
    whole, whole_code, present = _class_entropy(below, first, last, n_log_n)
    left, left_code, _ = _class_entropy(below, first, cut, n_log_n)
    right, right_code, _ = _class_entropy(below, cut, last, n_log_n)
    # This is log2(3**present - 2), in a form that cannot overflow.
    subsets = present * math.log2(3.0) + math.log2(1 - 2 * math.pow(3.0, -float(present)))
    return whole - left - right, subsets - whole_code + left_code + right_code


@lean_kernel
def _class_entropy(below: Indices, first: int, last: int, n_log_n: Floats) -> tuple[float, float, int]:
    """A stretch's class entropy, the bits of its code book, and the number of classes in it."""
    rows = below[last, -1] - below[first, -1]
    entropy, present = n_log_n[rows], 0
    for label in range(below.shape[1] - 1):
        count = below[last, label] - below[first, label]
        entropy -= n_log_n[count]
        present += count > 0
    return entropy, present * entropy / rows, present
