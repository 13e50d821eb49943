"""Which cells of a column share a value."""

import numpy as np

from metafeatures.arrays import Indices
from metafeatures.jit import kernel
from ndse.core.dataset import Floats, Ints

FIRST, LAST = range(2)


@kernel
def tie_spans(values: Floats, order: Indices) -> tuple[Ints, int]:
    """For each row the `FIRST` and `LAST` rank that has its value, (2, rows), and the number of different values."""
    spans, first, levels = np.zeros((2, len(order)), np.int64), 0, 0
    for last in range(len(order)):
        if last == len(order) - 1 or values[order[last + 1]] > values[order[last]]:
            for rank in range(first, last + 1):
                spans[FIRST, order[rank]], spans[LAST, order[rank]] = first, last
            first, levels = last + 1, levels + 1
    return spans, levels
