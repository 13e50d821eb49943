"""Skewness, kurtosis and the mean correlation."""

import math

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel, subkernel, summing_kernel

# What the paper's program gives a column that does not vary.
CONSTANT_SKEWNESS, CONSTANT_KURTOSIS = math.sqrt(0.5), 1.5


@kernel
def update_moments(
    columns: Floats,
    order: Indices,
    changed: Ints,
    unit: Floats,
    sd: Floats,
    skewness: Floats,
    kurtosis: Floats,
) -> float:
    """Fill in the changed columns' entries, and return the mean correlation of all columns.

    `unit` holds each column centred and scaled to length 1, or zeros if it is constant.
    A column with a gap or an infinity gets an `sd` of NaN.
    """
    rows = columns.shape[1]
    for column in changed:
        low, high = columns[column, order[column, 0]], columns[column, order[column, rows - 1]]
        if not (math.isfinite(low) and math.isfinite(high)):
            sd[column] = np.nan
        elif low == high:
            unit[column] = 0.0
            sd[column], skewness[column], kurtosis[column] = 0.0, CONSTANT_SKEWNESS, CONSTANT_KURTOSIS
        else:
            sd[column] = _standardise(columns[column], low, high, unit[column])
            cubes, fourths = _power_sums(unit[column])
            skewness[column], kurtosis[column] = cubes * math.sqrt(rows), fourths * rows
    return _mean_correlation(unit, sd)


@lean_kernel
def _standardise(values: Floats, low: float, high: float, unit: Floats) -> float:
    """Fill `unit`, and return the population sd."""
    # A power of two rescales exactly, and keeps squares from overflowing or vanishing.
    shrink = math.ldexp(1.0, -max(math.frexp(max(-low, high))[1], -1000))
    for row in range(len(values)):
        unit[row] = values[row] * shrink - low * shrink
    mean = _total(unit) / len(unit)
    for row in range(len(unit)):
        unit[row] -= mean
    length = math.sqrt(_sum_of_squares(unit))
    scale = 1 / length
    for row in range(len(unit)):
        unit[row] *= scale
    return length / math.sqrt(len(unit)) / shrink


@subkernel
def _mean_correlation(unit: Floats, sd: Floats) -> float:
    """Visits no pairs: the squared length of a sum of unit columns is the sum of all their correlations."""
    combined, varying = np.zeros(unit.shape[1]), 0
    for column in range(len(unit)):
        if sd[column] > 0:
            varying += 1
            for row in range(len(combined)):
                combined[row] += unit[column, row]
    return (_sum_of_squares(combined) - varying) / (varying * (varying - 1)) if varying > 1 else 0.0


@summing_kernel
def _total(values: Floats) -> float:
    total = 0.0
    for row in range(len(values)):
        total += values[row]
    return total


@summing_kernel
def _sum_of_squares(values: Floats) -> float:
    total = 0.0
    for row in range(len(values)):
        total += values[row] * values[row]
    return total


@summing_kernel
def _power_sums(values: Floats) -> tuple[float, float]:
    cubes = fourths = 0.0
    for row in range(len(values)):
        square = values[row] * values[row]
        cubes += square * values[row]
        fourths += square * square
    return cubes, fourths
