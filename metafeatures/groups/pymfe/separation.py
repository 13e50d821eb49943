"""The statistical measures that read the classes: canonical correlations, and class centres and covariances."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Floats
from metafeatures.context import Context, UndefinedError, classes, finite_columns, intermediate
from metafeatures.groups.pymfe.linear import pseudo_inverse
from metafeatures.groups.pymfe.measure import Measure
from metafeatures.kernels.pymfe.canonical import canonical_correlations
from metafeatures.spec import ANY, CLASSIFICATION, SHARE

# scikit-learn's CCA ignores singular values below this share of the largest.
_NEGLIGIBLE = 1e6 * np.finfo(float).eps
# Only rounding keeps a correlation above this from 1.
_PERFECT = 1 - 1e-11


class Canonical(NamedTuple):
    """`weights` fit the indicator of each class but the first from the unit columns, (columns, classes - 1)."""

    correlations: Floats
    weights: Floats


@intermediate("labels")
def membership(context: Context) -> Floats:
    """Each class's indicator, (classes, rows)."""
    codes, counts = context[classes]
    if len(counts) < 2:
        raise UndefinedError
    return (codes == np.arange(len(counts))[:, None]).astype(float)


def class_means(context: Context) -> Floats:
    return context[membership] @ context[finite_columns].T / context[classes].counts[:, None]


@intermediate("labels")
def class_indicators(context: Context) -> Floats:
    """Those of all classes but the first, centred and of length 1."""
    indicators = context[membership][1:] - context[membership][1:].mean(axis=1, keepdims=True)
    return indicators / np.linalg.norm(indicators, axis=1, keepdims=True)


def canonical(context: Context) -> Canonical:
    indicators = context[class_indicators]
    unit, _, _, correlation = context.moments
    if np.isnan(correlation.trace()):
        unit, correlation = np.nan_to_num(unit), np.nan_to_num(correlation)
    overlap, weights = unit @ indicators.T, _least_squares(unit, correlation, indicators.T)
    products = np.array([indicators @ indicators.T, overlap.T @ weights, weights.T @ weights])
    step = np.ascontiguousarray(np.linalg.solve(products[0], products[1]))
    correlations = canonical_correlations(products, step, min(overlap.shape))
    return Canonical(np.where(correlations > _PERFECT, 1, correlations), weights)


def _least_squares(unit: Floats, correlation: Floats, wanted: Floats) -> Floats:
    """The shortest weights, through the inner products of the columns or, if those are more, of the rows."""
    is_wide = len(unit) > unit.shape[1]
    inverse = pseudo_inverse(unit.T @ unit if is_wide else correlation)
    if inverse is None or np.linalg.norm(inverse.null_space.T @ (unit.T if is_wide else unit)) > _NEGLIGIBLE:
        return np.asarray(np.linalg.lstsq(unit.T, wanted, rcond=_NEGLIGIBLE)[0], float)
    return unit @ (inverse @ wanted) if is_wide else inverse @ (unit @ wanted)


@np.errstate(divide="ignore")
def roots(context: Context) -> Floats:
    explained = context[canonical].correlations ** 2
    return explained / (1 - explained)


def extreme_classes(context: Context) -> tuple[int, int]:
    """The largest class, and the smallest other one."""
    counts = context[classes].counts
    largest = int(counts.argmax())
    return largest, int(np.where(np.arange(len(counts)) == largest, context.rows, counts).argmin())


def centre_gap(context: Context) -> Floats:
    largest, smallest = context[extreme_classes]
    return context[class_means][largest] - context[class_means][smallest]


@np.errstate(all="ignore")
def sd_ratio(context: Context) -> float:
    """Box's M as a ratio, with pymfe's two reversals.

    The classes' covariances meet their sizes in reverse order. And each matrix is upside down,
    so with 2, 3, 6, 7, ... columns its determinant is negative, and the measure undefined.
    """
    (codes, counts), width = context[classes], context.width
    if len(counts) < 2 or counts.min() < 2 or width < 2:
        return math.nan
    freedom, matrices, logarithms = counts - 1.0, [], []
    for label in reversed(range(len(counts))):
        matrices.append(np.cov(context[finite_columns].T[codes == label], rowvar=False)[::-1])
        logarithms.append(np.log(np.linalg.det(matrices[-1])))
        if not np.isfinite(logarithms[-1]):
            return math.nan
    total = freedom.sum()
    pooled = (freedom[:, None, None] * np.array(matrices)).sum(axis=0) / total
    bias = (2 * width**2 + 3 * width - 1) / (6 * (width + 1) * (len(counts) - 1)) * ((1 / freedom).sum() - 1 / total)
    statistic = (1 - bias) * (total * np.log(np.linalg.det(pooled)) - freedom @ logarithms)
    return float(np.exp(statistic / (width * total))) if np.isfinite(statistic) else math.nan


@np.errstate(all="ignore")
def fisher_direction_ratios(context: Context) -> Floats:
    """``f1v`` for each pair of classes. pymfe's own is undefined from NumPy 2.4 on."""
    (codes, counts), means = context[classes], context[class_means]
    if counts.min() < 2:
        raise UndefinedError
    scatters = [size * np.atleast_2d(np.cov(context.columns[:, codes == label])) for label, size in enumerate(counts)]
    ratios = []
    for one, other in combinations(range(len(counts)), 2):
        within, gap = (scatters[one] + scatters[other]) / (counts[one] + counts[other]), means[one] - means[other]
        ratios.append(gap @ np.linalg.pinv(within, rtol=context.width * np.finfo(float).eps) @ gap)
    return 1 / (1 + np.array(ratios))


MEASURES = {
    name: measure._replace(tasks=CLASSIFICATION)
    for name, measure in {
        "can_cor": Measure(lambda context: context[canonical].correlations, range=SHARE),
        "nr_disc": Measure(lambda context: min(len(context[membership]) - 1, context.width)),
        "p_trace": Measure(lambda context: np.square(context[canonical].correlations).sum()),
        "w_lambda": Measure(lambda context: (1 / (1 + context[roots])).prod(), range=SHARE),
        # Where a correlation is 1, pymfe's rounding gives these two either sign.
        "lh_trace": Measure(lambda context: context[roots].sum(), range=ANY),
        "roy_root": Measure(lambda context: context[roots].max(), range=ANY),
        "gravity": Measure(lambda context: np.linalg.norm(context[centre_gap])),
        "sd_ratio": Measure(sd_ratio),
        "f1v": Measure(fisher_direction_ratios, range=SHARE),
    }.items()
}
