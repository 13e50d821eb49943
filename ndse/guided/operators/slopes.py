"""How the correlations and moments respond, to first order, when one column's values move."""

import numpy as np

from metafeatures.jit import kernel, lean_kernel
from ndse.core.dataset import Floats
from ndse.guided.quantities import COR_MEAN, COR_SD, KURTOSIS, SIGNED_COR, SKEWNESS

SMOOTH = 5
"""The quantities below this number vary smoothly with the values."""


@kernel
def slopes(unit: Floats, correlation: Floats, column: int) -> Floats:
    """The derivative of each smooth quantity by each entry of ``unit[column]``, (SMOOTH, rows)."""
    width, rows = unit.shape
    result = np.zeros((SMOOTH, rows))
    if width > 1:
        _add_correlation_slopes(unit, correlation, column, result)
    cubes = fourths = 0.0
    for value in unit[column]:
        cubes, fourths = cubes + value**3, fourths + value**4
    for row in range(rows):
        value = unit[column, row]
        result[SKEWNESS, row] = 3 * np.sqrt(rows) * (value**2 - 1 / rows - cubes * value) / width
        result[KURTOSIS, row] = 4 * rows * (value**3 - cubes / rows - fourths * value) / width
    return result


@lean_kernel
def _add_correlation_slopes(unit: Floats, correlation: Floats, column: int, result: Floats) -> None:
    width, rows = unit.shape
    pairs = width * (width - 1) / 2
    mean, sd = _mean_and_sd(correlation)
    for other in range(width):
        if other == column:
            continue
        now = correlation[column, other]
        sign = 1.0 if now >= 0 else -1.0
        on_sd = sign * (abs(now) - mean) / (max(pairs - 1, 1) * max(sd, 1e-3))
        for row in range(rows):
            slope = unit[other, row] - now * unit[column, row]
            result[COR_MEAN, row] += slope * (sign / pairs)
            result[COR_SD, row] += slope * on_sd
            result[SIGNED_COR, row] += slope * (1 / pairs)


@lean_kernel
def _mean_and_sd(correlation: Floats) -> tuple[float, float]:
    count, total, squares = 0, 0.0, 0.0
    for column in range(len(correlation)):
        for other in range(column):
            size = abs(correlation[column, other])
            count, total, squares = count + 1, total + size, squares + size * size
    return total / count, np.sqrt(max(squares - total * total / count, 0.0) / max(count - 1, 1))
