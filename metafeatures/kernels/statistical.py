"""Skewness, kurtosis and correlations."""

import numpy as np

from metafeatures.arrays import Floats, Ints
from metafeatures.jit import kernel, lean_kernel, subkernel, summing_kernel


@kernel
def update_statistics(
    columns: Floats, changed: Ints, unit: Floats, skewness: Floats, kurtosis: Floats, correlation: Floats
) -> None:
    """Fill in the changed columns' entries. `unit` holds each column centred, and scaled to length 1."""
    rows = columns.shape[1]
    # pymfe divides the central moments by powers of the sample sd, not the population sd.
    shrink = (rows - 1) / rows
    for column in changed:
        _standardise(columns[column], unit[column])
        cubes, fourths = _power_sums(unit[column])
        skewness[column] = cubes * np.sqrt(rows) * shrink * np.sqrt(shrink)
        kurtosis[column] = fourths * rows * shrink * shrink - 3
    _update_correlation(unit, changed, correlation)


@lean_kernel
def _standardise(values: Floats, unit: Floats) -> None:
    # Measuring from the first value makes a constant column exactly zero, and so NaN below.
    for row in range(len(values)):
        unit[row] = values[row] - values[0]
    mean = _total(unit) / len(unit)
    for row in range(len(unit)):
        unit[row] -= mean
    scale = 1 / np.sqrt(_dot(unit, unit))
    for row in range(len(unit)):
        unit[row] *= scale


@subkernel
def _update_correlation(unit: Floats, changed: Ints, correlation: Floats) -> None:
    done = np.zeros(len(unit), np.bool_)
    for column in changed:
        for other in range(len(unit)):
            if not done[other]:
                correlation[column, other] = correlation[other, column] = _dot(unit[column], unit[other])
        done[column] = True


@summing_kernel
def _total(values: Floats) -> float:
    total = 0.0
    for row in range(len(values)):
        total += values[row]
    return total


@summing_kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for row in range(len(first)):
        total += first[row] * second[row]
    return total


@summing_kernel
def _power_sums(values: Floats) -> tuple[float, float]:
    cubes = fourths = 0.0
    for row in range(len(values)):
        square = values[row] * values[row]
        cubes += square * values[row]
        fourths += square * square
    return cubes, fourths


@kernel
def statistical_features(skewness: Floats, kurtosis: Floats, correlation: Floats) -> tuple[float, ...]:
    """cor.mean, cor.sd, skewness.mean and kurtosis.mean. A summary of too few pairs is 0."""
    width = len(correlation)
    pairs = width * (width - 1) // 2
    total = spread = 0.0
    for column in range(width):
        for other in range(column):
            total += abs(correlation[column, other])
    mean = total / max(pairs, 1)
    for column in range(width):
        for other in range(column):
            spread += (abs(correlation[column, other]) - mean) ** 2
    return mean, np.sqrt(spread / max(pairs - 1, 1)), _total(skewness) / width, _total(kurtosis) / width
