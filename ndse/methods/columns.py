"""NDSE's operators on attributes. Tables here are (columns, rows), so that each attribute is contiguous."""

import math

import numpy as np
from numpy.typing import NDArray

from ndse.core.dataset import Floats, Ints

_MAX_DEPTH = 5
# Decision trees compare float32 values, and take those within 1e-7 of each other as equal.
_LEAST_SPAN, _GREATEST_VALUE = 1e-5, 1e30


def add_columns(columns: Floats, y: Ints, count: int, rng: np.random.Generator, binary: float = 0) -> Floats:
    """Append `count` attributes, each a random function of those before it, the class and noise."""
    grown = np.empty((len(columns) + count, len(y)))
    grown[: len(columns)] = columns
    for place in range(len(columns), len(grown)):
        grown[place] = random_column(grown[:place], y, rng, binary)
    return grown


def replace_columns(columns: Floats, y: Ints, places: Ints, rng: np.random.Generator, binary: float = 0) -> Floats:
    """Put new attributes, functions of all the present ones, in the place of some."""
    changed = columns.copy()
    for place in places:
        changed[place] = random_column(changed, y, rng, binary)
    return changed


def mend_columns(columns: Floats, y: Ints, rng: np.random.Generator) -> Floats:
    """Replace the attributes that have become constant, or as good as constant."""
    spoilt = np.flatnonzero(~resolvable(columns))
    return replace_columns(columns, y, spoilt, rng) if len(spoilt) else columns


def resolvable(columns: Floats) -> NDArray[np.bool_]:
    """For each attribute, whether float32 holds its values and can tell them apart."""
    low, high = columns.min(axis=1), columns.max(axis=1)
    peak = np.maximum(-low, high)
    return (peak < _GREATEST_VALUE) & (high - low > _LEAST_SPAN * np.maximum(peak, 1))


def random_column(columns: Floats, y: Ints, rng: np.random.Generator, binary: float) -> Floats:
    """A random function of depth 0 to 5 that is not constant, with mean 0 and variance 1.

    With probability `binary` it is cut in two at one of its values. The authors' functions are all
    continuous, and so cannot imitate the nominal attributes of real data.
    """
    while True:
        values = _expression(int(rng.random() * (_MAX_DEPTH + 1)), columns, y, rng)
        if isinstance(values, np.ndarray) and rng.random() < binary:
            values = (values > values[int(rng.random() * len(y))]).astype(np.float64)
        if isinstance(values, np.ndarray) and isinstance(standard := _standardised(values), np.ndarray):
            return standard


def _expression(depth: int, columns: Floats, y: Ints, rng: np.random.Generator) -> Floats | float:
    if depth == 0:
        return _leaf(columns, y, rng)
    kind, operand = rng.random(), _expression(depth - 1, columns, y, rng)
    if kind < 0.25:
        return np.sin(operand)
    if kind < 0.5:
        return np.abs(operand)
    other = _expression(depth - 1, columns, y, rng)
    return operand + other if kind < 0.75 else operand * other


def _leaf(columns: Floats, y: Ints, rng: np.random.Generator) -> Floats | float:
    kind = rng.random()
    if kind < 0.25 and len(columns):
        # On its own scale, a real attribute would drown the other terms, and its sine would be noise.
        return _standardised(columns[int(rng.random() * len(columns))])
    if kind < 0.5:
        return rng.standard_normal(len(y))
    if kind < 0.75:
        return rng.standard_normal()
    return (rng.permutation(y.max() + 1) % 2 * 2.0 - 1)[y]


def _standardised(values: Floats) -> Floats | float:
    """Mean 0 and variance 1, or the number 0 for values that differ by rounding errors alone."""
    mean = values.sum() / len(values)
    centred = values - mean
    deviation = math.sqrt(centred @ centred / len(values))
    return centred / deviation if deviation > _LEAST_SPAN * max(abs(mean), 1) else 0.0
