"""Sorting the rows of every column, and numbering the classes."""

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel


def rough_order(columns: Floats) -> Indices:
    """The rows that sort each column, but for values that float32 cannot tell apart.

    NumPy sorts integers several times faster than it argsorts floats, so value and row are packed into one.
    """
    rows = np.empty(columns.shape, np.uint32)
    unsorted, keys = _sort_binary(columns, rows)
    keys.sort()
    rows[unsorted] = keys
    return rows


@kernel
def _sort_binary(columns: Floats, rows: Indices) -> tuple[Ints, Ints]:
    """Fill in the `rows` of columns with at most two values. Returns the other columns, and their packed keys."""
    unsorted, keys, count = np.empty(len(columns), np.int64), np.empty(columns.shape, np.int64), 0
    for column in range(len(columns)):
        if not _part_two_values(columns[column], rows[column]):
            _pack(columns[column], keys[count])
            unsorted[count], count = column, count + 1
    return unsorted[:count], keys[:count]


@lean_kernel
def _part_two_values(values: Floats, rows: Indices) -> bool:
    """List the rows of the lower value, then those of the higher. False if there is a third."""
    first, second, firsts = values[0], values[0], 0
    for value in values:
        second = value if second == first else second
        if (value != first) & (value != second):
            return False
        firsts += value == first
    low, left, right = min(first, second), 0, firsts if first <= second else len(values) - firsts
    for row in range(len(values)):
        is_low = values[row] == low
        rows[np.uint32(right + (left - right) * is_low)] = row
        left, right = left + is_low, right + 1 - is_low
    return True


@lean_kernel
def _pack(values: Floats, keys: Ints) -> None:
    for row in range(len(values)):
        value = np.int64(np.float32(values[row]).view(np.int32))
        # Flipping a negative float's other bits makes the integers sort as the floats do.
        keys[row] = (value ^ ((value >> 31) & 0x7FFFFFFF)) << 32 | row


@kernel
def count_classes(labels: Ints) -> Ints:
    """The rows in each class, if the labels are 0, 1, ... with none unused. Otherwise an empty array."""
    counts, classes = np.zeros(len(labels), np.int64), 0
    for label in labels:
        if not 0 <= label < len(labels):
            return counts[:0]
        counts[label] += 1
        classes = max(classes, label + 1)
    for label in range(classes):
        if counts[label] == 0:
            return counts[:0]
    return counts[:classes]
