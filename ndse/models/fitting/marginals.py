"""A column's smooth quantile function, with a point mass at each value that is common."""

import numpy as np
from scipy.special import ndtr

from ndse.core.dataset import Column, Flags, Floats
from ndse.models.marginals import Knots, normal_scores, point_masses, rounded

_FEW_VALUES = 12
_LEAST_REPEATS, _MOST_MASSES = 3, 100
_ROWS_A_KNOT, _MOST_KNOTS = 4, 60
_DIGITS, _SINGLE_DIGITS, _ROUND_SHARE = 15, 7, 0.9


def is_discrete(column: Column, known: Floats) -> bool:
    """Whether the column is drawn from a list of its values. Values that do not repeat are never such a list."""
    distinct = len(np.unique(known))
    return column.levels is not None or distinct <= min(_FEW_VALUES, max(len(known) // _LEAST_REPEATS, 2))


def fit_marginal(column: Column, known: Floats) -> tuple[Knots, int]:
    """The column's knots, and the fewest decimal places that nearly all its different values keep to."""
    values = np.unique(known)
    with np.errstate(over="ignore"):
        digits = _SINGLE_DIGITS if (values.astype(np.float32) == values).all() else _DIGITS
    most = max(int(digits - np.log10(np.sort(np.abs(values))[len(values) // 2] or 1)), 0)
    for places in range(max(most - digits - 1, 0), most + 1):
        if np.mean(_nearly(rounded(values, places), values, digits)) >= _ROUND_SHARE:
            break
    scores, heights = _knots(column, known)
    tidy = rounded(heights, places)
    # Single precision has turned 0.2 into 0.200000003.
    return (scores, np.where(_nearly(tidy, heights, digits), tidy, heights)), places


def _nearly(first: Floats, second: Floats, digits: int) -> Flags:
    return np.abs(first - second) <= max(10.0**-digits, 1e-14) * np.abs(second)


def _knots(column: Column, known: Floats) -> Knots:
    values, counts = np.unique(known, return_counts=True)
    if is_discrete(column, known):
        return point_masses(values, counts)
    rows, ends = len(known), counts.cumsum()
    is_mass = counts > max(_LEAST_REPEATS - 1, np.sort(counts)[::-1][_MOST_MASSES:].max(initial=0))
    # Knots that are evenly spaced in scores lie close in the tails, where values are far apart.
    reach = normal_scores(np.array(1 - 0.5 / rows))
    places = ndtr(np.linspace(-reach, reach, np.clip(rows // _ROWS_A_KNOT, 3, _MOST_KNOTS))) * rows
    is_knot = np.isin(np.arange(len(values)), ends.searchsorted(places))
    # Without a knot on each side, a point mass would leak values into the empty stretch beside it.
    is_knot[1:] |= is_mass[:-1]
    is_knot[:-1] |= is_mass[1:]
    is_knot &= ~is_mass
    shares = np.concatenate([(ends - counts)[is_mass], ends[is_mass], (ends - counts / 2)[is_knot]]) / rows
    heights = np.concatenate([values[is_mass], values[is_mass], values[is_knot]])
    order = np.lexsort((shares, heights))
    return normal_scores(shares[order]), heights[order]


def ranked_scores(known: Floats, places: Floats | float) -> Floats:
    """Each value's normal score, at these `places` from 0 to 1 in its run of equal values."""
    _, runs, counts = np.unique(known, return_inverse=True, return_counts=True)
    within = np.where(counts[runs] > 1, places, 0.5)
    return normal_scores((counts.cumsum()[runs] - counts[runs] * (1 - within)) / len(known))
