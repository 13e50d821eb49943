"""Each column's distribution, as a function from a standard normal score to a value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from metafeatures.jit import kernel, lean_kernel
from metafeatures.kernels.sorting import sorted_rows
from ndse.core.dataset import Floats, Ints

FARTHEST_SCORE = 4.0

Knots = tuple[Floats, Floats]
"""One column's rising scores, and its values at them."""


@dataclass(frozen=True, eq=False)
class Marginals:
    """Piecewise linear quantile functions. Two knots with one value are a point mass, such as a nominal level.

    Attributes
    ----------
    starts : ndarray, (columns + 1,)
        Column j has the knots from ``starts[j]`` up to ``starts[j + 1]``, and at least two.
    scores, values : ndarray, (knots,)
    decimals : ndarray, (columns,)
        Values between point masses are rounded to this many places.
    strides : ndarray, (columns, 2), optional
        They are then rounded to every so many units of the last place, counted from the second number.
    """

    starts: Ints
    scores: Floats
    values: Floats
    decimals: Ints
    strides: Ints | None = None

    @classmethod
    def of(cls, knots: Sequence[Knots], decimals: Sequence[int] | Ints) -> "Marginals":
        scores, values = zip(*knots, strict=True)
        starts = np.cumsum([0, *map(len, scores)])
        return cls(starts, np.concatenate(scores), np.concatenate(values), np.asarray(decimals, np.int64))

    def knots(self, column: int) -> Knots:
        span = slice(self.starts[column], self.starts[column + 1])
        return self.scores[span], self.values[span]

    def at(self, scores: Floats, first: int = 0) -> tuple[Floats, Floats]:
        """The values at `scores`, (columns, rows), of the columns from `first` on, and those values' own scores.

        All scores within a point mass become one, so that nothing can depend on what the table does not show.
        """
        strides = np.zeros((0, 2), np.int64) if self.strides is None else self.strides[first:]
        return _look_up(self.starts[first:], self.scores, self.values, self.decimals[first:], strides, scores)

    def scores_of(self, column: int, values: Floats) -> Floats:
        """The scores that `at` gives with these values of a column."""
        scores, heights = self.knots(column)
        first, after = heights.searchsorted(values), heights.searchsorted(values, "right")
        at_knots = (scores[np.minimum(first, len(scores) - 1)] + scores[after - 1]) / 2
        return self.at(np.where(after > first, at_knots, np.interp(values, heights, scores))[None], column)[1][0]


def point_masses(values: NDArray[Any], shares: NDArray[Any]) -> Knots:
    """The knots of a column that takes only these values."""
    edges = normal_scores(np.concatenate([[0], np.cumsum(shares) / shares.sum()]))
    return np.repeat(edges, 2)[1:-1], np.repeat(values, 2).astype(np.float64)


def normal_scores(shares: Floats) -> Floats:
    """The standard normal quantiles, kept finite."""
    return np.asarray(ndtri(shares.clip(0, 1)).clip(-FARTHEST_SCORE, FARTHEST_SCORE))


def stratified(scores: Floats, rng: np.random.Generator) -> Floats:
    """Standard normal scores in the order of each row of `scores`, one from each of equally likely strata."""
    rows, result = scores.shape[1], np.empty(scores.shape)
    result.reshape(-1)[rising_places(scores)] = ndtri((np.arange(rows) + rng.random(scores.shape)) / rows)
    return result


def rising_places(scores: Floats) -> Ints:
    """The places in the flattened array that sort each row of `scores`."""
    frozen = np.ascontiguousarray(scores).view()
    frozen.setflags(write=False)
    return sorted_rows(frozen) + scores.shape[1] * np.arange(len(scores))[:, None]


@kernel
def rounded(values: Floats, decimals: int) -> Floats:
    """Unlike NumPy's rounding, this leaves huge values finite."""
    scale = 10.0 ** float(decimals)
    return np.array([_round(value, scale, 1, 0) for value in values])


@kernel
def _look_up(
    starts: Ints, knots: Floats, heights: Floats, decimals: Ints, strides: Ints, scores: Floats
) -> tuple[Floats, Floats]:
    values, shown = np.empty(scores.shape), np.empty(scores.shape)
    for column in range(len(scores)):
        first, last, scale = starts[column], starts[column + 1] - 1, 10.0 ** float(decimals[column])
        stride, origin = (strides[column, 0], strides[column, 1]) if len(strides) else (1, 0)
        for row in range(scores.shape[1]):
            score = min(max(scores[column, row], knots[first]), knots[last])
            left = _segment(knots, first, last, score)
            low, high = knots[left], knots[left + 1]
            if heights[left] == heights[left + 1] or low == high:
                values[column, row], shown[column, row] = heights[left], _typical_score(low, high)
            else:
                along = (score - low) / (high - low)
                value = (1 - along) * heights[left] + along * heights[left + 1]
                values[column, row], shown[column, row] = _round(value, scale, stride, origin), score
    return values, shown


@lean_kernel
def _round(value: float, scale: float, stride: int, origin: int) -> float:
    if not abs(value * scale) < 2.0**53:
        return value
    return (np.rint((value * scale - origin) / stride) * stride + origin) / scale + 0.0


@lean_kernel
def _segment(knots: Floats, first: int, last: int, score: float) -> int:
    """The last knot before `last` that is not above `score`."""
    count = last - first
    while count > 1:
        half = count // 2
        first += half * (knots[first + half] <= score)
        count -= half
    return first


@lean_kernel
def _typical_score(low: float, high: float) -> float:
    """Nearly the mean of a standard normal between two scores: the far tail holds too little to count."""
    return (max(low, min(high, 0.0) - 1.6) + min(high, max(low, 0.0) + 1.6)) / 2
