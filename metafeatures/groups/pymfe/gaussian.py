"""The two Gaussian landmarkers. A fold's model is the whole table's sums less those of the fold's own rows."""

from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Floats, Ints
from metafeatures.context import Context, UndefinedError, classes
from metafeatures.groups.pymfe.folds import folds
from metafeatures.groups.pymfe.linear import Inverse, pseudo_inverse
from metafeatures.groups.pymfe.separation import class_means, membership

# scikit-learn's: the share of the largest variance that Naive Bayes adds, and the least eigenvalue that LDA keeps.
_SMOOTHING, _LEAST_EIGENVALUE = 1e-9, 1e-8
# Subtracting sums leaves less than this share of a column's spread where there is none.
_ROUNDING = 1e-13


class ClassModels(NamedTuple):
    """`residuals` is each row less its class's mean, and `shifts` how each fold's training means differ from those.

    `shifts`, `means` and `variances` are (folds, classes, columns). `means` and `points` are about the table's centre.
    """

    points: Floats
    residuals: Floats
    shifts: Floats
    means: Floats
    variances: Floats
    priors: Floats


def class_models(context: Context) -> ClassModels:
    _, held_out, _, counts = context[folds]
    residuals = context.columns.T - context[class_means][context[classes].codes]
    parts = [(context[membership][:, rows], residuals[rows]) for rows in held_out]
    sums, squares = np.array([(members @ part, members @ (part * part)) for members, part in parts]).swapaxes(0, 1)
    sizes, centre = np.maximum(counts, 1)[..., None], context.columns.mean(axis=1)
    shifts = (sums.sum(axis=0) - sums) / sizes
    variances = (squares.sum(axis=0) - squares) / sizes - shifts**2
    if not np.isfinite(variances).all():
        raise UndefinedError
    variances[variances < _ROUNDING * squares.sum(axis=0) / sizes] = 0
    means, priors = context[class_means] - centre + shifts, counts / counts.sum(axis=1, keepdims=True)
    return ClassModels(context.columns.T - centre, residuals, shifts, means, variances, priors)


def naive_bayes(context: Context) -> Ints:
    points, _, _, means, variances, priors = context[class_models]
    centres = np.einsum("fk,fkc->fc", priors, means)[:, None]
    largest = np.einsum("fk,fkc->fc", priors, variances + (means - centres) ** 2).max(axis=1)
    variances = variances + _SMOOTHING * largest[:, None, None]
    evidence, precisions = 2 * np.log(priors) - np.log(variances).sum(axis=2), 1 / variances
    predicted = np.empty(context.rows, np.int64)
    for fold, rows in enumerate(context[folds].held_out):
        gaps = points[rows, None] - means[fold]
        predicted[rows] = (evidence[fold] - np.einsum("rkc,rkc,kc->rk", gaps, gaps, precisions[fold])).argmax(axis=1)
    return predicted


def linear_discriminant(context: Context) -> Ints:
    points, residuals, shifts, means, variances, priors = context[class_models]
    _, held_out, training, counts = context[folds]
    pooled = np.einsum("fk,fkc->fc", priors, variances)
    # Scaled, each training set's residuals have length 1. A column that varies in no class is ignored.
    scales = np.where(pooled > _ROUNDING * points.var(axis=0), pooled * counts.sum(axis=1)[:, None], np.inf) ** -0.5
    scatter = None if context.width > context.rows else residuals.T @ residuals
    predicted = np.empty(context.rows, np.int64)
    for fold, rows in enumerate(held_out):
        scale, centre, others = scales[fold], priors[fold] @ means[fold], training[fold]
        wanted = ((means[fold] - centre) * scale).T
        if scatter is None:
            unit = (residuals[others] - shifts[fold, context[classes].codes[others]]) * scale
            inverse = _inverse(unit @ unit.T)
            weights = unit.T @ (inverse @ (inverse @ (unit @ wanted)))
        else:
            removed = np.concatenate([residuals[rows], shifts[fold] * np.sqrt(counts[fold])[:, None]])
            weights = _inverse((scatter - removed.T @ removed) * scale * scale[:, None]) @ wanted
        weights = weights.T * (scale * len(others))
        offsets = np.log(priors[fold]) - ((means[fold] + centre) * weights).sum(axis=1) / 2
        predicted[rows] = (points[rows] @ weights.T + offsets).argmax(axis=1)
    return predicted


def _inverse(products: Floats) -> Inverse | Floats:
    if (inverse := pseudo_inverse(products)) is not None:
        return inverse
    values, vectors = np.linalg.eigh(products)
    kept = values > _LEAST_EIGENVALUE
    return vectors[:, kept] / values[kept] @ vectors[:, kept].T
