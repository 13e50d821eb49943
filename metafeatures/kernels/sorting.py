"""Sorting the rows of every column, and numbering the classes."""

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel


def rough_order(columns: Floats) -> Indices:
    """The rows that sort each column, but for values that float32 cannot tell apart.

    NumPy sorts integers several times faster than it argsorts floats, so value and row are packed into one.
    """
    keys = _packed(columns)
    keys.sort()
    return keys.astype(np.uint32)


@kernel
def _packed(columns: Floats) -> Ints:
    keys = np.empty(columns.shape, np.int64)
    for column in range(columns.shape[0]):
        for row in range(columns.shape[1]):
            value = np.int64(np.float32(columns[column, row]).view(np.int32))
            # Flipping a negative float's other bits makes the integers sort as the floats do.
            keys[column, row] = (value ^ ((value >> 31) & 0x7FFFFFFF)) << 32 | row
    return keys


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
