"""What one column adds to the features that summarise a number for each column.

A tally is (3, traits): for each trait, how many values the column gives, their sum, and their sum of squares.
A numeric column gives one value, and a nominal column one for each of its dummy columns.
"""

import numpy as np

from metafeatures.groups.pymfe.statistical import PROFILE, profile_of
from ndse.core.dataset import Floats, Ints
from ndse.guided.marginals import traits

TRAITS = (*PROFILE, "skewness", "kurtosis", "width", "attr_ent", "nr_bin", "sparsity")
# The traits before SPREADS move with a shift, and those before VARIANCE grow in proportion to the scale.
MEAN, SPREADS, VARIANCE, GEOMETRIC, HARMONIC = map(TRAITS.index, ("mean", "range", "var", "g_mean", "h_mean"))
_UNENCODED = TRAITS.index("attr_ent")
OFFSETS = np.arange(-3, 2.1, 0.5)
"""Common logarithms of a column's minimum over its sd, at which its geometric and harmonic means are tabulated."""


def unit_shapes(columns: Floats) -> Floats:
    """Sorted columns with their minimum at 0, and an sd of 1."""
    return (columns - columns[:, :1]) / columns.std(axis=1, ddof=1, keepdims=True)


def numeric_tallies(shapes: Floats) -> Floats:
    """The tallies of sorted columns, (columns, 3, traits)."""
    skewness, kurtosis, entropy, binary = traits(shapes).T
    sparsity = _sparsity(1 + np.count_nonzero(np.diff(shapes), axis=1), shapes.shape[1])
    values = np.array([*profile_of(shapes), skewness, kurtosis, np.ones(len(shapes)), entropy, binary, sparsity]).T
    return values[:, None] ** np.arange(3)[:, None]


def mean_ratios(shapes: Floats) -> Floats:
    """The logarithms of the geometric and harmonic means over the mean, (columns, 2, OFFSETS)."""
    ratios = np.empty((len(shapes), 2, len(OFFSETS)))
    for place, offset in enumerate(10**OFFSETS):
        shares = (shapes + offset) / (shapes.mean(axis=1, keepdims=True) + offset)
        ratios[:, 0, place], ratios[:, 1, place] = np.log(shares).mean(axis=1), -np.log((1 / shares).mean(axis=1))
    return ratios


def nominal_tally(counts: Ints, *, is_first: bool) -> Floats:
    """The tally of a column with these rows at each level. Only the first nominal column has a dummy for each."""
    rows, powers = int(counts.sum()), np.arange(3)[:, None]
    shares = counts / rows
    own = np.array([-shares @ np.log2(shares), len(counts) == 2, _sparsity(len(counts), rows)])
    dummies = _dummy_traits(counts if is_first else counts[1:], rows)
    return np.hstack([(dummies[:, None] ** powers).sum(axis=0), own**powers])


def _dummy_traits(ones: Ints, rows: int) -> Floats:
    share, trimmed = ones / rows, rows // 5
    lower, median, upper = np.clip((rows - 1) * np.array([[0.25], [0.5], [0.75]]) - (rows - ones - 1), 0, 1)
    spread, shrink = share * (1 - share), 1 - 1 / rows
    found = {
        "max": 1,
        "mean": share,
        "median": median,
        "t_mean": np.clip((ones - trimmed) / (rows - 2 * trimmed), 0, 1),
        "range": 1,
        "sd": np.sqrt(spread / shrink),
        "iq_range": upper - lower,
        "var": spread / shrink,
        "nr_outliers": upper - lower < 0.4,
        "skewness": (1 - 2 * share) / np.sqrt(spread) * shrink**1.5,
        "kurtosis": (1 / spread - 3) * shrink**2 - 3,
        "width": 1,
    }
    table = np.zeros((len(ones), _UNENCODED))
    for name, values in found.items():
        table[:, TRAITS.index(name)] = values
    return table


def _sparsity(levels: Ints | int, rows: int) -> Floats | float:
    return (rows / levels - 1) / (rows - 1)
