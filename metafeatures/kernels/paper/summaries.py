"""The 29 values, out of the columns' statistics and the pruned tree."""

import math

import numpy as np

from metafeatures.arrays import Floats, Ints
from metafeatures.jit import kernel, lean_kernel

# With less mean information than this, the noise-to-signal ratio counts as 0.
_NO_SIGNAL = 1e-7


@kernel
def column_features(
    skewness: Floats,
    kurtosis: Floats,
    entropy: Floats,
    information: Floats,
    class_counts: Ints,
    n_log_n: Floats,
) -> tuple[float, ...]:
    """From skewness_mean to noise_signal."""
    rows = len(n_log_n) - 1
    class_entropy, most = n_log_n[rows], 0.0
    for count in class_counts:
        class_entropy -= n_log_n[count]
    for gain in information:
        most = max(most, gain)
    mean_entropy, signal = _mean(entropy), _mean(information)
    full_entropy = math.log2(max(rows, 2))
    return (
        _mean(skewness),
        _mean(kurtosis),
        class_entropy / rows / full_entropy,
        mean_entropy / full_entropy,
        signal,
        most,
        (mean_entropy - signal) / signal if signal >= _NO_SIGNAL else 0.0,
    )


@kernel
def tree_features(column: Ints, depth: Ints, label: Ints, width: int, classes: int) -> tuple[float, ...]:
    """The tree group, in the set's order."""
    splits, class_leaves = np.zeros(width), np.zeros(classes)
    branches, inner = np.zeros((len(column) + 1) // 2), np.zeros(len(column))
    leaves = 0
    for node in range(len(column)):
        if column[node] >= 0:
            splits[column[node]] += 1
            inner[depth[node]] += 1
        else:
            class_leaves[label[node]] += 1
            branches[leaves] = depth[node]
            leaves += 1
    attr_dev, attr_max, attr_min, attr_mean = _summarise(splits)
    branch_dev, height, branch_min, branch_mean = _summarise(branches)
    level_dev, level_max, _, level_mean = _summarise(inner[: int(height) + 1])
    class_dev, class_max, class_min, class_mean = _summarise(class_leaves)
    # Every inner node has two children on the next level.
    widest = max(2 * level_max, 1.0)
    return (
        attr_dev, branch_dev, level_dev, height, float(leaves), attr_max, height, level_max,
        attr_mean, branch_mean, level_mean, attr_min, branch_min, float(len(column)), widest,
        class_dev, class_max, class_min, class_mean,
    )  # fmt: skip


@lean_kernel
def _mean(values: Floats) -> float:
    total = 0.0
    for value in values:
        total += value
    return total / len(values)


@lean_kernel
def _summarise(counts: Floats) -> tuple[float, float, float, float]:
    """The paper's "dev", which divides outside the root, then the maximum, the minimum and the mean."""
    mean, squares, highest, lowest = _mean(counts), 0.0, counts[0], counts[0]
    for count in counts:
        squares += (count - mean) * (count - mean)
        highest, lowest = max(highest, count), min(lowest, count)
    return math.sqrt(squares) / max(len(counts) - 1, 1), highest, lowest, mean
