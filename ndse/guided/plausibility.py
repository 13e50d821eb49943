"""How much less probable under the prior a table has become since it was drawn.

Every edit of single cells adds a little noise, which blurs what columns share and roughens their histograms.
Features see little of that, so a search that is left alone piles it up.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from metafeatures.context import Context
from ndse.core.dataset import Floats, Ints
from ndse.core.protocols import Score

# The share by which the cost counts as higher, for a rise of 1 in each part of the surprise.
_PRICES = np.array([6.0, 3.0])
# In a table much shorter than this, a rise is mostly the luck of a few rows.
_TELLING_ROWS = 250
# So many columns are a fair sample, and keep this cheap beside a measurement.
_MOST_COLUMNS = 32
_RIDGE, _QUANTILES = 0.01, np.linspace(0.02, 0.98, 12)


class Surprise(NamedTuple):
    """Two parts of a table's negative logarithmic likelihood, for a column and up to their scales.

    Attributes
    ----------
    blur : float
        Under a Gaussian with the table's own correlations. It is low where columns predict each other.
    roughness : float
        How far the logarithms of the steps between a column's quantiles are from a parabola, which the prior expects.
    """

    blur: float
    roughness: float


def surprise(context: Context) -> Surprise:
    columns, order = context.columns[:_MOST_COLUMNS], context.order[:_MOST_COLUMNS]
    places, off_parabola = _quantile_places(columns.shape[1])
    ridge = _RIDGE * np.eye(len(columns))
    blur = np.linalg.slogdet(context.moments.correlation[: len(columns), : len(columns)] + ridge)[1] / len(columns)
    quantiles = columns[np.arange(len(columns))[:, None], order[:, places]]
    steps = quantiles[:, 1:] - quantiles[:, :-1]
    # A column with a common value has no smooth curve to follow.
    misses = np.log(steps[steps.min(axis=1) > 0]) @ off_parabola
    return Surprise(float(blur), float(np.vdot(misses, misses)) / max(misses.size, 1))


@lru_cache(maxsize=4)
def _quantile_places(rows: int) -> tuple[Ints, Floats]:
    """The quantiles' places in a sorted column, and the matrix that takes the best parabola off their steps."""
    powers = np.vander(ndtri((_QUANTILES[1:] + _QUANTILES[:-1]) / 2), 3)
    return (_QUANTILES * rows).astype(np.int64), np.eye(len(powers)) - powers @ np.linalg.pinv(powers)


class Plausibility:
    """Marks up the cost of a table that is more surprising than the one that the operators started from."""

    def __init__(self) -> None:
        self._first: Surprise | None = None
        self._latest: tuple[object, float] = None, 0.0

    def start_from(self, score: Score | None) -> None:
        """Only the first measured table counts."""
        if self._first is None and score is not None and isinstance(score.details, Context):
            self._first = surprise(score.details)

    def marked_up(self, cost: float, score: Score) -> float:
        """A cost of 0 stays 0, so this only decides between tables of about equal error."""
        if self._first is None or not isinstance(score.details, Context) or not score.floor < cost < np.inf:
            return cost
        # Many mutants change only labels, and their measurement then keeps the moments that it had.
        if self._latest[0] is not score.details.moments:
            rises = np.fmax(np.subtract(surprise(score.details), self._first), 0)
            rows = score.details.columns.shape[1]
            self._latest = score.details.moments, float(_PRICES @ rises) * rows**2 / (rows**2 + _TELLING_ROWS**2)
        return cost + (cost - score.floor) * self._latest[1]
