"""Gradient boosting of shallow trees on binned inputs, with every fold's held-out rows carried along."""

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Flags, Floats, Ints
from metafeatures.jit import kernel, lean_kernel

Bins = NDArray[np.uint8]

_LEAST_LEAF_ROWS, _PENALTY = 4, 0.1
_GRADIENT, _CURVATURE, _ROWS = range(3)


@kernel
def held_out_scores(
    bins: Bins, target: Floats, training: Flags, is_logistic: bool, depth: int, rounds: int, rate: float
) -> Floats:
    """Each row's score from the fold whose `training` rows it is not among. `bins` is (rows, inputs)."""
    held_out, scores = np.zeros(len(target)), np.empty(len(target))
    histogram, slopes = np.empty((bins.shape[1], bins.max() + 1, 3)), np.empty((len(target), 2))
    share = min(max(target.mean(), 1e-3), 1 - 1e-3)
    start = np.log(share / (1 - share)) if is_logistic else target.mean()
    for seen in training:
        scores[:] = 0
        for _ in range(rounds):
            for row in range(len(target)):
                fitted = 1 / (1 + np.exp(-start - scores[row])) if is_logistic else start + scores[row]
                slopes[row, _GRADIENT] = target[row] - fitted
                slopes[row, _CURVATURE] = fitted * (1 - fitted) + 1e-4 if is_logistic else 1.0
            _add_tree(bins, seen, slopes, depth, rate, histogram, scores)
        held_out[~seen] = start + scores[~seen]
    return held_out


@kernel
def _add_tree(
    bins: Bins, seen: Flags, slopes: Floats, depth: int, rate: float, histogram: Floats, scores: Floats
) -> None:
    nodes = np.zeros(len(seen), np.int64)
    for level in range(depth):
        for node in range(2**level - 1, -1, -1):
            rows = np.flatnonzero(nodes == node)
            column, cut = -1, 0
            if len(rows) >= 2 * _LEAST_LEAF_ROWS:
                _fill(bins, rows, seen, slopes, histogram)
                column, cut = _best_split(histogram)
            for row in rows:
                nodes[row] = 2 * node + (column >= 0 and bins[row, column] > cut)
    _add_leaves(nodes, seen, slopes, rate, np.zeros((2**depth, 2)), scores)


@lean_kernel
def _add_leaves(leaves: Ints, seen: Flags, slopes: Floats, rate: float, sums: Floats, scores: Floats) -> None:
    for row in range(len(seen)):
        sums[leaves[row], _GRADIENT] += slopes[row, _GRADIENT] * seen[row]
        sums[leaves[row], _CURVATURE] += slopes[row, _CURVATURE] * seen[row]
    for row in range(len(seen)):
        scores[row] += rate * sums[leaves[row], _GRADIENT] / (sums[leaves[row], _CURVATURE] + _PENALTY)


@lean_kernel
def _fill(bins: Bins, rows: Ints, seen: Flags, slopes: Floats, histogram: Floats) -> None:
    for column in range(histogram.shape[0]):
        for number in range(histogram.shape[1]):
            for part in range(3):
                histogram[column, number, part] = 0
    for row in rows:
        if seen[row]:
            gradient, curvature = slopes[row, _GRADIENT], slopes[row, _CURVATURE]
            for column in range(bins.shape[1]):
                number = bins[row, column]
                histogram[column, number, _GRADIENT] += gradient
                histogram[column, number, _CURVATURE] += curvature
                histogram[column, number, _ROWS] += 1


@lean_kernel
def _best_split(histogram: Floats) -> tuple[int, int]:
    """The column and the last bin on its left. The column is -1 if no split leaves enough rows on both sides."""
    gradient = curvature = rows = 0.0
    for number in range(histogram.shape[1]):
        gradient += histogram[0, number, _GRADIENT]
        curvature += histogram[0, number, _CURVATURE]
        rows += histogram[0, number, _ROWS]
    best, best_column, best_cut = 0.0, -1, 0
    for column in range(len(histogram)):
        left_gradient = left_curvature = left_rows = 0.0
        for number in range(histogram.shape[1] - 1):
            left_gradient += histogram[column, number, _GRADIENT]
            left_curvature += histogram[column, number, _CURVATURE]
            left_rows += histogram[column, number, _ROWS]
            if rows - left_rows < _LEAST_LEAF_ROWS:
                break
            gain = left_gradient**2 / left_curvature + (gradient - left_gradient) ** 2 / (curvature - left_curvature)
            if left_rows >= _LEAST_LEAF_ROWS and gain > best:
                best, best_column, best_cut = gain, column, number
    return best_column, best_cut
