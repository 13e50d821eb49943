"""Each column's location, spread and shape, and the covariances between columns."""

import math
from functools import lru_cache, partial
from statistics import NormalDist

import numpy as np
from numpy.polynomial.polynomial import polyval

from metafeatures.arrays import Flags, Floats
from metafeatures.context import Context, UndefinedError, intermediate
from metafeatures.groups.pymfe.general import sorted_columns
from metafeatures.groups.pymfe.measure import Measure
from metafeatures.spec import ANY, NON_NEGATIVE, SHARE

LOCATIONS = ("min", "max", "mean", "median", "t_mean")
PROFILE = (*LOCATIONS, "range", "sd", "iq_range", "mad", "var", "g_mean", "h_mean", "nr_outliers", "nr_norm")
"""The measures that follow from one column's values, in whatever order they come."""

_TRIMMED, _MAD_TO_SD, _WHISKER, _AS_ZERO, _STRONG = 0.2, 1.4826, 1.5, 1e-10, 0.5
_TESTED_ROWS, _SIGNIFICANCE = 5000, 0.05


@intermediate("values")
def profiles(context: Context) -> Floats:
    """Each column's `PROFILE`, (measures, columns)."""
    earlier = context.earlier(profiles)
    stale = np.arange(context.width) if earlier is None else context.changed
    found = np.empty((len(PROFILE), context.width)) if earlier is None else earlier.copy()
    found[:, stale] = profile_of(sorted_columns(context, stale))
    if context.rows > _TESTED_ROWS:
        found[-1, stale] = _seems_normal(np.sort(context.columns[stale, :_TESTED_ROWS]))
    return found


@np.errstate(all="ignore")
def profile_of(values: Floats) -> Floats:
    """The `PROFILE` of sorted columns."""
    rows, least, most = values.shape[1], values[:, 0], values[:, -1]
    lower, median, upper = quantiles(values, np.array([0.25, 0.5, 0.75])).T
    variance, trimmed, reach = values.var(axis=1, ddof=1), int(_TRIMMED * rows), _WHISKER * (upper - lower)
    deviation = quantiles(np.sort(np.abs(values - median[:, None])), np.array([0.5]))[:, 0]
    geometric, harmonic = np.where(least < 0, np.nan, np.zeros((2, 1)))
    geometric[least >= _AS_ZERO] = np.exp(np.log(values[least >= _AS_ZERO]).sum(axis=1) / rows)
    harmonic[least > 0] = rows / (1 / values[least > 0]).sum(axis=1)
    locations = least, most, values.mean(axis=1), median, values[:, trimmed : rows - trimmed].mean(axis=1)
    spreads = most - least, np.sqrt(variance), upper - lower, _MAD_TO_SD * deviation, variance
    has_outlier = (least < lower - reach) | (most > upper + reach)
    return np.array([*locations, *spreads, geometric, harmonic, has_outlier, _seems_normal(values)])


def quantiles(values: Floats, shares: Floats) -> Floats:
    """``np.quantile`` of sorted columns to the last bit, (columns, shares), without the cost of sorting them again."""
    fraction, below = np.modf((values.shape[1] - 1) * shares)
    low, high = (values.take(below.astype(np.int64) + step, axis=1, mode="clip") for step in (0, 1))
    return np.where(fraction < 0.5, low + (high - low) * fraction, high - (high - low) * (1 - fraction))


def _seems_normal(values: Floats) -> Flags:
    """Whether sorted columns pass Shapiro and Wilk's test. SciPy lets a constant one pass."""
    if values.shape[1] < 3:
        return np.zeros(len(values), bool)
    weights, critical = _shapiro_test(values.shape[1])
    centred = values - values.mean(axis=1, keepdims=True)
    statistic = (centred * weights).sum(axis=1) ** 2 / np.square(centred).sum(axis=1)
    return (statistic > critical) | (values[:, 0] == values[:, -1])


@lru_cache(maxsize=16)
def _shapiro_test(rows: int) -> tuple[Floats, float]:
    """The weights of the sorted values and the critical W, by Royston's approximations (1992)."""
    normal = NormalDist()
    if rows == 3:
        return np.array([-1, 0, 1]) / 2**0.5, math.sin(math.pi / 3 + _SIGNIFICANCE * math.pi / 6) ** 2
    scores = np.array([normal.inv_cdf((rank + 0.625) / (rows + 0.25)) for rank in range(rows)])
    corrections = [
        polyval(rows**-0.5, [0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633]),
        polyval(rows**-0.5, [0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056]),
    ][rows < 6 :]
    ends, middle = scores[-len(corrections) :], scores[len(corrections) : -len(corrections)]
    ends = ends / np.linalg.norm(scores) + corrections
    weights = np.concatenate([-ends[::-1], middle * np.sqrt((1 - 2 * ends @ ends) / (middle @ middle)), ends])
    z = normal.inv_cdf(1 - _SIGNIFICANCE)
    if rows < 12:
        mean = polyval(rows, [0.544, -0.39978, 0.025054, -0.0006714])
        sd = math.exp(polyval(rows, [1.3822, -0.77857, 0.062767, -0.0020322]))
        return weights, 1 - math.exp(0.459 * rows - 2.273 - math.exp(-mean - z * sd))
    mean = polyval(math.log(rows), [-1.5861, -0.31082, -0.083751, 0.0038915])
    return weights, 1 - math.exp(mean + z * math.exp(polyval(math.log(rows), [-0.4803, -0.082676, 0.0030302])))


def _of_each_column(name: str, context: Context) -> Floats:
    return context[profiles][PROFILE.index(name)]


@intermediate("values")
def covariance(context: Context) -> Floats:
    if context.width < 2:
        raise UndefinedError
    sd = _of_each_column("sd", context)
    covariances = context.moments.correlation * sd * sd[:, None]
    return np.nan_to_num(covariances) if np.isnan(covariances.trace()) else covariances


@intermediate("values")
def eigenvalues(context: Context) -> Floats:
    if not np.isfinite(context[covariance]).all():
        raise UndefinedError
    return np.asarray(np.linalg.eigvalsh(context[covariance]), float)


def _eigenvalue_mean(context: Context) -> float:
    return context[covariance].trace() / context.width


@np.errstate(all="ignore")
def _eigenvalue_sd(context: Context) -> float:
    """The squares of a symmetric matrix's entries have the same sum as those of its eigenvalues."""
    shifted = context[covariance] - _eigenvalue_mean(context) * np.eye(context.width)
    return float(np.linalg.norm(shifted)) / math.sqrt(context.width - 1)


@intermediate("values")
def correlations(context: Context) -> Floats:
    return _pairs(context.moments.correlation)


def _pairs(matrix: Floats) -> Floats:
    return np.abs(matrix[np.tri(len(matrix), k=-1, dtype=bool)])


def _strongly_correlated(context: Context) -> float:
    sizes = context[correlations]
    return np.count_nonzero(sizes >= _STRONG) / len(sizes) if len(sizes) else math.nan


MEASURES = {
    **{
        name: Measure(partial(_of_each_column, name), range=ANY if name in LOCATIONS else NON_NEGATIVE)
        for name in PROFILE[:-2]
    },
    "nr_outliers": Measure(lambda context: _of_each_column("nr_outliers", context).sum()),
    "nr_norm": Measure(lambda context: _of_each_column("nr_norm", context).sum()),
    "skewness": Measure(lambda context: context.moments.skewness, range=ANY),
    "kurtosis": Measure(lambda context: context.moments.kurtosis, range=(-3, math.inf)),
    "cor": Measure(correlations, range=SHARE),
    "nr_cor_attr": Measure(_strongly_correlated, range=SHARE),
    "cov": Measure(lambda context: _pairs(context[covariance])),
    "eigenvalues": Measure(eigenvalues, range=ANY, shortcuts={"mean": _eigenvalue_mean, "sd": _eigenvalue_sd}),
}
