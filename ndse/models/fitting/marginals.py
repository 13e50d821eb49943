"""A column's smooth quantile function, with a point mass at each value that is common.

No knot is the value of fewer than `min_count` holders: it is a common value, or a mean of so many.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtr

from ndse.core.dataset import Column, Flags, Floats, Ints
from ndse.models.marginals import Knots, normal_scores, point_masses
from ndse.tables.extremes import without_extremes
from ndse.tables.grid import NumberGrid
from ndse.tables.holders import Holders

_FEW_VALUES = 12
_LEAST_REPEATS, _MOST_MASSES = 3, 100
_ROWS_A_KNOT, _MOST_KNOTS = 4, 60


@dataclass(frozen=True, eq=False)
class Marginal:
    """A column's `knots` and `grid`, and its `known` values as the rest of the model may see them.

    A column that `is_discrete` is drawn from a list of its values.
    """

    knots: Knots
    grid: NumberGrid
    known: Floats
    is_discrete: bool


def fit_marginal(column: Column, known: Floats, holders: Holders) -> Marginal:
    """`holders` are those of the `known` values."""
    grid = NumberGrid.of(known)
    known = np.where(grid.holds(known), grid.snap(known), known)
    if column.levels is not None or np.isin(known, (0, 1)).all():
        return Marginal(point_masses(*np.unique(known, return_counts=True)), grid, known, is_discrete=True)
    common = holders.common_values(known)
    known = without_extremes(known, holders, grid)
    values, counts = np.unique(known, return_counts=True)
    is_common = np.isin(values, common)
    if len(values) == 1 or (is_common.all() and len(values) <= min(_FEW_VALUES, max(len(known) // _LEAST_REPEATS, 2))):
        return Marginal(point_masses(values, counts), grid, known, is_discrete=True)
    fewest = max(_LEAST_REPEATS - 1, np.sort(counts * is_common)[::-1][_MOST_MASSES:].max(initial=0))
    is_mass = is_common & (counts > fewest)
    return Marginal(_knots(values, counts, is_mass, holders.min_count, grid), grid, known, is_discrete=False)


def ranked_scores(known: Floats, places: Floats | float) -> Floats:
    """Each value's normal score, at these `places` from 0 to 1 in its run of equal values."""
    _, runs, counts = np.unique(known, return_inverse=True, return_counts=True)
    within = np.where(counts[runs] > 1, places, 0.5)
    return normal_scores((counts.cumsum()[runs] - counts[runs] * (1 - within)) / len(known))


def _knots(values: Floats, counts: Ints, is_mass: Flags, min_count: int, grid: NumberGrid) -> Knots:
    rows, ends = counts.sum(), counts.cumsum()
    heights = _blurred(values, is_mass, min_count, grid)
    # Knots that are evenly spaced in scores lie close in the tails, where values are far apart.
    reach = normal_scores(np.array(1 - 0.5 / rows))
    places = ndtr(np.linspace(-reach, reach, np.clip(rows // _ROWS_A_KNOT, 3, _MOST_KNOTS))) * rows
    is_knot = np.isin(np.arange(len(values)), ends.searchsorted(places)) & ~is_mass
    # With a knot at each edge of its own, a point mass leaks no values into the empty stretch beside it.
    has_start, has_end = is_mass | np.append(False, is_mass[:-1]), is_mass | np.append(is_mass[1:], False)
    # The values that were moved in to an end are spread out again, from there to the next knot.
    middles = np.concatenate([[0.5], (ends - counts / 2)[1:-1], [rows - 0.5]])
    shares = np.concatenate([(ends - counts)[has_start], ends[has_end], middles[is_knot]]) / rows
    heights = np.concatenate([heights[has_start], heights[has_end], heights[is_knot]])
    order = np.lexsort((heights, shares))
    return normal_scores(shares[order]), heights[order]


def _blurred(values: Floats, is_mass: Flags, min_count: int, grid: NumberGrid) -> Floats:
    """Each value that is no point mass as a mean of its neighbours. The ends stay, as they are nobody's any more."""
    free, heights = values[~is_mass], values.copy()
    window = min(min_count, len(free))
    if window > 1:
        means = sliding_window_view(free / window, window).sum(axis=1)
        means = np.pad(means, ((window - 1) // 2, window // 2), "edge")
        masses, after = np.concatenate([values[:1], values[is_mass], values[-1:]]), values[is_mass].searchsorted(free)
        heights[~is_mass] = np.clip(grid.snap(means), masses[after], masses[after + 1])
        heights[[0, -1]] = values[[0, -1]]
    return heights
