"""A real table's hidden groups: clusters within each class, or within each band of a numeric label."""

import numpy as np

from ndse.core.dataset import Floats, Ints

_ROWS_A_GROUP, _MOST_GROUPS = 60, 48
_ROWS_A_BAND, _MOST_BANDS = 40, 6
# A cluster's mean must not give away a row.
_LEAST_ROWS, _LEAST_STRATUM = 10, 3
_ROUNDS = 12


def bands(y: Floats) -> Ints:
    """Stretches of a numeric label with about equally many rows, numbered without a hole."""
    count = np.clip(len(y) // _ROWS_A_BAND, 1, _MOST_BANDS)
    edges = np.quantile(y, np.arange(1, count) / count)
    return np.unique(edges.searchsorted(y), return_inverse=True)[1]


def find_groups(points: Floats, strata: Ints, least: int, rng: np.random.Generator) -> Ints:
    """Each row's group of `least` rows or more, for `points` of (rows, coordinates), in the order of their strata."""
    groups, count, sizes = np.empty(len(strata), np.int64), 0, np.bincount(strata)
    strata = np.where(sizes[strata] < max(least, _LEAST_STRATUM), sizes.argmax(), strata)
    size = max(_ROWS_A_GROUP, 3 * least, len(strata) / _MOST_GROUPS)
    for stratum in np.unique(strata):
        rows = strata == stratum
        groups[rows] = count + _k_means(points[rows], max(int(rows.sum() / size), 1), max(least, _LEAST_ROWS), rng)
        count = groups[rows].max() + 1
    return groups


def _k_means(points: Floats, count: int, least: int, rng: np.random.Generator) -> Ints:
    """Clusters that become too small are dropped, which scikit-learn's would not do."""
    clusters = _nearest(points, points[rng.choice(len(points), count, replace=False)])
    for _ in range(_ROUNDS):
        sizes = np.bincount(clusters)
        kept = np.flatnonzero(sizes >= min(least, sizes.max()))
        clusters = _nearest(points, (clusters == kept[:, None]) @ points / sizes[kept, None])
    sizes = np.bincount(clusters)
    return np.unique(np.where(sizes[clusters] < least, sizes.argmax(), clusters), return_inverse=True)[1]


def _nearest(points: Floats, centres: Floats) -> Ints:
    return (np.square(centres).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
