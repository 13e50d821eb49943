"""Classifiers that fit a normal distribution to each class, on several subsets of the rows at once.

`inputs` is (inputs, rows), `indicators` (classes, rows) and `weights` (subsets, rows). They give log-odds up to a
constant, (subsets, classes, rows).
"""

import numpy as np

from metafeatures.arrays import Floats

_SHRINKAGE, _SMOOTHING, _TINY = 0.1, 0.01, 1e-9


def discriminant(inputs: Floats, indicators: Floats, weights: Floats, width: int) -> Floats:
    """Linear discriminant analysis, shrunk towards a sphere. `inputs` may be the leading components of `width`."""
    counts, means = _class_means(inputs, indicators, weights)
    scatter = (inputs * weights[:, None]) @ inputs.T - (means * counts).mT @ means
    sphere = np.trace(scatter, axis1=1, axis2=2)[:, None, None] / width * np.eye(len(inputs))
    covariance = ((1 - _SHRINKAGE) * scatter + _SHRINKAGE * sphere) / counts.sum(axis=1, keepdims=True)
    slopes = np.linalg.solve(covariance + _TINY * np.eye(len(inputs)), means.mT).mT
    return np.asarray(slopes @ inputs - (slopes * means).sum(axis=2, keepdims=True) / 2 + np.log(counts))


def naive_bayes(inputs: Floats, indicators: Floats, weights: Floats) -> Floats:
    counts, means = _class_means(inputs, indicators, weights)
    variances = np.maximum(_class_means(inputs**2, indicators, weights)[1] - means**2, 0) + _SMOOTHING
    constants = np.log(counts) - (means**2 / variances + np.log(variances)).sum(axis=2, keepdims=True) / 2
    return np.asarray((means / variances) @ inputs - (0.5 / variances) @ inputs**2 + constants)


def _class_means(inputs: Floats, indicators: Floats, weights: Floats) -> tuple[Floats, Floats]:
    members = weights[:, None] * indicators
    counts = np.maximum(members.sum(axis=2, keepdims=True), _TINY)
    return counts, members @ inputs.T / counts
