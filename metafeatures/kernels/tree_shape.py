"""pymfe's model-based features of a grown tree."""

import numpy as np

from metafeatures.arrays import Floats, Ints
from metafeatures.jit import kernel, lean_kernel
from metafeatures.kernels.tree import COLUMN, DEPTH, LABEL, SIZE


@kernel
def tree_features(nodes: Ints, gain: Floats, width: int, classes: int) -> tuple[float, ...]:
    """The 16 tree features of the `core` set, in its order, from the arrays of a `Tree`."""
    leaves, rows = (len(gain) + 1) // 2, nodes[SIZE, 0]
    leaf_depths, leaves_per_class = np.zeros(leaves), np.zeros(classes)
    per_level, per_column, importance = np.zeros(leaves), np.zeros(width), np.zeros(width)
    seen, largest_leaf = 0, 0
    for node in range(len(gain)):
        column, depth, size = nodes[COLUMN, node], nodes[DEPTH, node], nodes[SIZE, node]
        if column < 0:
            leaf_depths[seen] = depth
            leaves_per_class[nodes[LABEL, node]] += 1
            seen, largest_leaf = seen + 1, max(largest_leaf, size)
        else:
            per_level[depth] += 1
            per_column[column] += 1
            importance[column] += gain[node]
    level_mean, level_sd, _, level_max = _summarise_nonzero(per_level)
    class_sd = _summarise_nonzero(leaves_per_class)[1]
    return (
        (float(leaves), (leaves - 1) / rows)  # noqa: RUF005 - Numba cannot unpack into a tuple.
        + _summarise_nonzero(leaf_depths)
        + (level_mean, level_sd, level_max)
        + _summarise_nonzero(per_column)
        + (class_sd / leaves, largest_leaf / rows, _largest_share(importance))
    )


@lean_kernel
def _summarise_nonzero(counts: Floats) -> tuple[float, float, float, float]:
    """The mean, sample sd, minimum and maximum of the counts above 0. A summary of too few is 0."""
    number = total = squares = least = most = 0.0
    for count in counts:
        if count > 0:
            least = count if number == 0 or count < least else least
            number, total, squares, most = number + 1, total + count, squares + count * count, max(most, count)
    variance = (number * squares - total * total) / max(number * (number - 1), 1.0)
    return total / max(number, 1.0), np.sqrt(variance), least, most


@lean_kernel
def _largest_share(importance: Floats) -> float:
    total = largest = 0.0
    for value in importance:
        total, largest = total + value, max(largest, value)
    # Splits that gain nothing leave only rounding errors here.
    return largest / total if total > 1e-10 else 0.0
