"""What the landmarkers need of decision trees: training sets, importances and stumps."""

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel
from metafeatures.kernels.tree import COLUMN, RESOLUTION, RIGHT, SIZE, START


@kernel
def training_part(columns: Floats, order: Indices, training: Ints) -> tuple[Floats, Indices]:
    """The columns and their order, for the `training` rows alone."""
    width, rows, kept = len(columns), columns.shape[1], len(training)
    place = np.empty(rows, np.uint32)
    for row in range(rows):
        place[row] = kept
    for position in range(kept):
        place[training[position]] = position
    # A spare entry lets every row be written without a branch.
    values, ranked, filled = np.empty((width, kept)), np.empty(width * kept + 1, np.uint32), np.uint64(0)
    for column in range(width):
        for position in range(kept):
            values[column, position] = columns[column, np.uint64(training[position])]
        for row in order[column]:
            ranked[filled] = place[row]
            filled += np.uint64(place[row] < kept)
    return values, ranked[:-1].reshape(width, kept)


@kernel
def impurity_falls(nodes: Ints, rows: Indices, y: Indices, classes: int, width: int) -> Floats:
    """Each column's importance before it is scaled. Rounding decides ties, so the arithmetic is scikit-learn's."""
    impurity, counts, falls = np.empty(nodes.shape[1]), np.zeros(classes, np.int64), np.zeros(width)
    for node in range(len(impurity)):
        size, squares = nodes[SIZE, node], 0
        for row in rows[nodes[START, node] : nodes[START, node] + size]:
            counts[y[row]] += 1
        for label in range(classes):
            squares, counts[label] = squares + counts[label] ** 2, 0
        impurity[node] = size * (1.0 - squares / (size * size))
    for node in range(len(impurity)):
        if nodes[COLUMN, node] >= 0:
            falls[nodes[COLUMN, node]] += impurity[node] - impurity[node + 1] - impurity[nodes[RIGHT, node]]
    for column in range(width):
        falls[column] /= len(rows)
    return falls


@kernel
def stump_predictions(columns: Floats, order: Indices, y: Indices, folds: Ints, counts: Ints, chosen: Ints) -> Ints:
    """Each row's class by one cut in its fold's `chosen` column. `counts` has each training set's class sizes."""
    predicted, left = np.empty(len(y), np.int64), np.empty(counts.shape[1], np.int64)
    for fold in range(len(chosen)):
        values = columns[chosen[fold]]
        threshold, low, high = _best_cut(values, order[chosen[fold]], y, folds, fold, counts[fold], left)
        for row in range(len(y)):
            if folds[row] == fold:
                predicted[row] = low if np.float32(values[row]) <= threshold else high
    return predicted


@lean_kernel
def _best_cut(
    values: Floats, ranked: Indices, y: Indices, folds: Ints, fold: int, totals: Ints, left: Ints
) -> tuple[float, int, int]:
    """The threshold, and the majority class on each side. Without a cut, all rows are above it."""
    above = right_squares = 0
    for label in range(len(totals)):
        left[label], above, right_squares = 0, above + totals[label], right_squares + totals[label] ** 2
    low, high = _majorities(totals, left)
    best, threshold, previous, below, left_squares = -np.inf, -np.inf, np.float32(np.inf), 0, 0
    for row in ranked:
        if folds[row] == fold:
            continue
        value, label = np.float32(values[row]), y[row]
        if value > previous + RESOLUTION:
            merit = -above * (1.0 - right_squares / (above * above)) - below * (1.0 - left_squares / (below * below))
            if merit > best:
                best, threshold = merit, np.float64(previous) / 2 + np.float64(value) / 2
                low, high = _majorities(totals, left)
        left_squares += 2 * left[label] + 1
        right_squares -= 2 * (totals[label] - left[label]) - 1
        left[label] += 1
        previous, below, above = value, below + 1, above - 1
    return threshold, low, high


@lean_kernel
def _majorities(totals: Ints, left: Ints) -> tuple[int, int]:
    low = high = 0
    for label in range(len(totals)):
        low = label if left[label] > left[low] else low
        high = label if totals[label] - left[label] > totals[high] - left[high] else high
    return low, high
