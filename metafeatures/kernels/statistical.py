"""Skewness, kurtosis and correlations."""

import numpy as np

from metafeatures.arrays import Floats, Ints
from metafeatures.jit import kernel, lean_kernel, summing_kernel

# Products are summed over this many rows at a time, which keeps their columns in the processor's cache.
_BLOCK_ROWS = 1024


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
    for first in range(0, rows, _BLOCK_ROWS):
        _add_products(unit, first, first + _BLOCK_ROWS if first + _BLOCK_ROWS < rows else rows, changed, correlation)


@lean_kernel
def _add_products(unit: Floats, first: int, last: int, changed: Ints, correlation: Floats) -> None:
    """Add a block of rows to the changed columns' correlations."""
    for place in range(len(changed)):
        column, done = changed[place], 0
        for other in range(len(unit)):
            if done < place and other == changed[done]:
                # That column has had its turn, and has filled in this pair.
                done += 1
            else:
                total = _dot(unit, column, other, first, last) + (correlation[column, other] if first else 0.0)
                correlation[column, other] = correlation[other, column] = total


@summing_kernel
def _standardise(values: Floats, unit: Floats) -> None:
    # Measuring from the first value makes a constant column exactly zero, and so NaN below.
    total = squares = 0.0
    for row in range(len(values)):
        unit[row] = values[row] - values[0]
        total += unit[row]
    mean = total / len(unit)
    for row in range(len(unit)):
        unit[row] -= mean
        squares += unit[row] * unit[row]
    scale = 1 / np.sqrt(squares)
    for row in range(len(unit)):
        unit[row] *= scale


@summing_kernel
def _dot(unit: Floats, column: int, other: int, first: int, last: int) -> float:
    total = 0.0
    for row in range(np.uint64(first), np.uint64(last)):
        total += unit[column, row] * unit[other, row]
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
    total = spread = skewnesses = kurtoses = 0.0
    for column in range(width):
        skewnesses, kurtoses = skewnesses + skewness[column], kurtoses + kurtosis[column]
        for other in range(column):
            total += abs(correlation[column, other])
    mean = total / pairs if pairs > 0 else 0.0
    for column in range(width):
        for other in range(column):
            deviation = abs(correlation[column, other]) - mean
            spread += deviation * deviation
    return mean, np.sqrt(spread / (pairs - 1)) if pairs > 1 else 0.0, skewnesses / width, kurtoses / width
