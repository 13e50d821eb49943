"""Ridge regression on the classes, with exact leave-one-out predictions from a single fit."""

import numpy as np

from metafeatures.arrays import Floats, Ints, Singles
from metafeatures.jit import kernel, lean_kernel, summing_kernel

# Keeps a centre that is almost another from magnifying rounding errors.
_JITTER = 1e-3


@kernel
def ridge_predictions(basis: Floats, targets: Floats, weight: Floats, penalty: float) -> Floats:
    """Each point's `targets` as the other points predict them. `basis` is (functions, points), and is used up.

    Targets and basis are centred once on all points. An intercept fitted without a point would lean away
    from that point's class, and put the AUROC of a useless learner near 0.
    """
    _whiten(basis, weight, penalty, np.zeros(len(weight)))
    predictions, leverage = np.zeros(targets.shape), np.zeros(len(weight))
    for function in range(len(basis)):
        for point in range(len(weight)):
            leverage[point] += basis[function, point] ** 2
        for label in range(len(targets)):
            _add(predictions[label], _dot(basis[function], targets[label]), basis[function])
    for label in range(len(targets)):
        for point in range(len(weight)):
            own = leverage[point] * targets[label, point]
            predictions[label, point] = (predictions[label, point] - own) / (1 - leverage[point] * weight[point])
    return predictions


@lean_kernel
def _whiten(basis: Floats, weight: Floats, penalty: float, weighted: Floats) -> None:
    """Centre the basis, and divide it by the Cholesky factor of its penalised Gram matrix, row by row."""
    for function in range(len(basis)):
        values = basis[function]
        mean = _dot(values, weight) / len(weight)
        for point in range(len(weight)):
            values[point] -= mean
            weighted[point] = values[point] * weight[point]
        unexplained = _dot(values, weighted) + penalty
        for earlier in range(0, function - 1, 2):
            unexplained -= _remove_two(values, weighted, basis[earlier], basis[earlier + 1])
        if function % 2:
            overlap = _dot(basis[function - 1], weighted)
            _add(values, -overlap, basis[function - 1])
            unexplained -= overlap * overlap
        scale = 1 / np.sqrt(unexplained)
        for point in range(len(weight)):
            values[point] *= scale


@lean_kernel
def _remove_two(values: Floats, weighted: Floats, one: Floats, other: Floats) -> float:
    """Take two functions' parts out of `values` in one pass, and return the sum of their squared overlaps."""
    first, second = _dots(weighted, one, other)
    for point in range(len(values)):
        values[point] -= first * one[point] + second * other[point]
    return first * first + second * second


@summing_kernel
def _dots(values: Floats, one: Floats, other: Floats) -> tuple[float, float]:
    first = second = 0.0
    for point in range(len(values)):
        first, second = first + values[point] * one[point], second + values[point] * other[point]
    return first, second


@summing_kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for point in range(len(first)):
        total += first[point] * second[point]
    return total


@lean_kernel
def _add(values: Floats, factor: float, other: Floats) -> None:
    for point in range(len(values)):
        values[point] += factor * other[point]


@kernel
def radial_basis(scores: Singles, centres: Ints) -> Floats:
    """Functions whose products sum to a bell-shaped kernel: exactly so at the `centres`, and nearly elsewhere.

    They are the rows of the kernel's partial Cholesky factor, so that ridge on them is kernel ridge.
    """
    basis = np.zeros((len(centres), scores.shape[1]))
    squares = np.zeros(scores.shape[1], np.float32)
    for index in range(len(centres)):
        _fill_bell(scores, centres[index], squares, basis[index])
        _remove_earlier(basis, index, centres[index])
    return basis


@lean_kernel
def _fill_bell(scores: Singles, centre: int, squares: Singles, bell: Floats) -> None:
    """(1 + s / 16)**-16, where s is the mean squared difference from the centre. It is near exp(-s), and faster."""
    for column in range(len(scores)):
        middle = scores[column, centre]
        for point in range(len(bell)):
            squares[point] += (scores[column, point] - middle) ** 2
    for point in range(len(bell)):
        bell[point] = (1 / (1 + squares[point] / (16.0 * len(scores)))) ** 16
        squares[point] = 0


@lean_kernel
def _remove_earlier(basis: Floats, index: int, centre: int) -> None:
    values = basis[index]
    for earlier in range(index):
        _add(values, -basis[earlier, centre], basis[earlier])
    scale = 1 / np.sqrt(max(values[centre], 0.0) + _JITTER)
    for point in range(len(values)):
        values[point] *= scale
