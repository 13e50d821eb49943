"""The measures that need no distances: class balance, overlap in single columns, and dimensionality."""

import math

import numpy as np

from metafeatures.arrays import Floats
from metafeatures.context import Classes, Context, UndefinedError, classes, finite_columns, intermediate
from metafeatures.kernels.changes import all_finite
from metafeatures.kernels.complexity.overlap import deviations, pair_overlaps, within_shares

EXPLAINED = 0.95
"""The share of the variance that t4's principal components must explain."""


def rival_classes(context: Context) -> Classes:
    """The classes, unless there is only one."""
    if len(context[classes].counts) < 2:
        raise UndefinedError
    return context[classes]


def class_balance(context: Context) -> float:
    shares = [count / context.rows for count in rival_classes(context).counts.tolist()]
    return min(-sum(share * math.log(share) for share in shares) / math.log(len(shares)), 1.0)


def fisher_overlaps(context: Context) -> Floats:
    """Each column's f1."""
    return within_shares(context[finite_columns], *context[classes])


def fisher_overlap(context: Context) -> float:
    return context[fisher_overlaps].sum() / context.width


def overlaps(context: Context) -> Floats:
    """f2, f3 and f4, as means over the pairs of classes."""
    found = pair_overlaps(context[finite_columns], context.order, *rival_classes(context))
    return found.sum(axis=1) / found.shape[1]


def overlap_volume(context: Context) -> float:
    return context[overlaps][0]


def overlap_in_best_column(context: Context) -> float:
    return context[overlaps][1]


def overlap_in_all_columns(context: Context) -> float:
    return context[overlaps][2]


@intermediate("values")
def component_variances(context: Context) -> Floats:
    """The principal components' shares of the variance, largest first."""
    centred = deviations(context[finite_columns])
    products = centred @ centred.T if context.width <= context.rows else centred.T @ centred
    if not all_finite(products):
        raise UndefinedError
    variances = np.linalg.eigvalsh(products)
    return variances[::-1] / variances.sum()


def component_share(context: Context) -> float:
    return (int(context[component_variances].cumsum().searchsorted(EXPLAINED, "right")) + 1) / context.width
