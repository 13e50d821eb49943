"""Features of a table whose label is a number.

The ``reg_`` measures are from Lorena et al., "Data complexity meta-features for regression problems" (2018).
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from metafeatures.arrays import Floats, Ints
from metafeatures.context import Context, UndefinedError, finite_columns, intermediate
from metafeatures.groups import general, statistical
from metafeatures.groups.behaviour import folds, ridge_landmarkers
from metafeatures.kernels.behaviour.neighbours import neighbour_votes
from metafeatures.kernels.behaviour.points import points_of
from metafeatures.kernels.behaviour.trees import tree_votes
from metafeatures.kernels.information import bin_count, update_information
from metafeatures.kernels.regression import spanning_tree, unit_ranks
from metafeatures.spec import NON_NEGATIVE, REGRESSION, SHARE, FeatureSpec, specs_from

# The spanning tree compares every pair of rows.
MAX_ROWS = 50_000


class Neighbours(NamedTuple):
    """Each row's parent in the Euclidean minimum spanning tree, and its nearest other row."""

    parent: Ints
    nearest: Ints


class HeldOut(NamedTuple):
    """The centred labels of some rows, and each landmarker's prediction of them from the other rows."""

    rows: Ints
    labels: Floats
    predictions: Floats


def _to_unit_interval(values: Floats) -> Floats:
    lowest = values.min(axis=-1, keepdims=True)
    spread = values.max(axis=-1, keepdims=True) - lowest
    return (values - lowest) / np.where(spread > 0, spread, 1)


@intermediate("values")
def scaled_columns(context: Context) -> Floats:
    return _to_unit_interval(context[finite_columns])


@intermediate("labels")
def scaled_label(context: Context) -> Floats:
    label = np.asarray(context.y, np.float64)
    if not 0 < np.ptp(label) < math.inf:
        raise UndefinedError
    return _to_unit_interval(label)


@intermediate("labels")
def label_order(context: Context) -> Ints:
    return context[scaled_label].argsort(kind="stable")


@intermediate("labels")
def label_moments(context: Context) -> tuple[float, float]:
    """Skewness and kurtosis, over powers of the sample sd as pymfe takes them."""
    label = context[scaled_label]
    scores = (label - label.mean()) / label.std(ddof=1)
    squares = scores * scores
    return squares @ scores / context.rows, squares @ squares / context.rows - 3


@intermediate("values")
def column_levels(context: Context) -> tuple[float, float]:
    """nr_bin and attr_ent.mean, which `core` measures together with the class."""
    width, rows = context.width, context.rows
    entropy, unused, binary = np.empty(width), np.empty(width), np.empty(width, np.bool_)
    columns, codes, counts = context[finite_columns], np.zeros(rows, np.uint32), np.array([rows])
    update_information(
        columns, context.order, codes, counts, bin_count(rows), np.arange(width), entropy, unused, binary
    )
    return float(binary.sum()), float(entropy.mean())


@intermediate("ranks")
def column_ranks(context: Context) -> Floats:
    return unit_ranks(context.columns, context.order)


@intermediate("labels")
def label_ranks(context: Context) -> Floats:
    label = context[scaled_label][None]
    label.setflags(write=False)
    return unit_ranks(label, context[label_order][None].astype(np.uint32))[0]


@intermediate("ranks", "labels")
def label_correlations(context: Context) -> Floats:
    """Each column's Spearman correlation with the label. A constant column has 0."""
    return context[column_ranks] @ context[label_ranks]


def correlation_measures(context: Context) -> tuple[float, float]:
    sizes = np.abs(context[label_correlations])
    return sizes.max(), sizes.mean()


def linear_residuals(context: Context) -> Floats:
    """Of least squares with an intercept."""
    columns, label = context[scaled_columns], context[scaled_label]
    columns, label = columns.T - columns.mean(axis=1), label - label.mean()
    return label - columns @ np.linalg.lstsq(columns, label)[0]


def linearity_measures(context: Context) -> tuple[float, float]:
    residuals = context[linear_residuals]
    return np.abs(residuals).mean(), residuals @ residuals / context.rows


@intermediate("values")
def label_neighbours(context: Context) -> Neighbours:
    return Neighbours(*spanning_tree(context[scaled_columns]))


def output_distribution(context: Context) -> float:
    label = context[scaled_label]
    return np.abs(label - label[context[label_neighbours].parent]).sum() / context.rows


def input_distribution(context: Context) -> float:
    steps = np.diff(context[scaled_columns].take(context[label_order], axis=1))
    return np.sqrt(np.einsum("ij,ij->j", steps, steps)).sum() / context.rows


def neighbour_error(context: Context) -> float:
    label = context[scaled_label]
    return np.square(label - label[context[label_neighbours].nearest]).mean()


def held_out(context: Context) -> HeldOut:
    """The learners of the `behaviour` set. Of equal rows only the first counts, so none is predicted from a copy."""
    points = points_of(context.columns, context.moments.unit, context.order, np.zeros(context.rows, np.uint32), 1)
    label, weight = context[scaled_label][points.rows], np.ones(len(points.rows))
    if label.min() == label.max():
        raise UndefinedError
    targets, repeats = (label - label.mean())[None], folds(len(label))
    # A label between 0 and 1 is a row split between two classes, whose Gini impurity is the label's variance.
    votes, importance = tree_votes(points.bins, np.array([1 - label, label]), repeats)
    by_neighbours = neighbour_votes(points.ranks, importance, targets, weight)
    by_ridge = ridge_landmarkers(points.scores, targets, weight)
    return HeldOut(points.rows, targets[0], np.concatenate([*by_ridge, votes[1:] / len(repeats), by_neighbours]))


def landmarks(context: Context) -> Floats:
    """R2, but no less than -1, or one wild prediction would outweigh every other feature."""
    _, labels, predictions = context[held_out]
    return np.maximum(1 - np.square(predictions - labels).sum(axis=1) / (labels @ labels), -1)


_BINARY, _ENTROPY = specs_from(
    column_levels,
    {"nr_bin": {"group": "general", "at_most": ("nr_attr",)}, "attr_ent.mean": {"group": "information"}},
    range=NON_NEGATIVE,
)
_ALONG_THE_TREE: dict[str, Any] = {
    "group": "smoothness",
    "range": SHARE,
    "needs": (label_neighbours,),
    "max_rows": MAX_ROWS,
}
_OF_THE_LABEL = (
    *specs_from(label_moments, {"label_skewness": {}, "label_kurtosis": {"range": (-3, math.inf)}}, group="label"),
    *specs_from(
        correlation_measures, {"reg_c1": {}, "reg_c2": {"at_most": ("reg_c1",)}}, group="correlation", range=SHARE
    ),
    *specs_from(linearity_measures, {"reg_l1": {}, "reg_l2": {"at_most": ("reg_l1",)}}, group="linearity", range=SHARE),
    FeatureSpec("reg_s1", output_distribution, **_ALONG_THE_TREE),
    FeatureSpec("reg_s2", input_distribution, group="smoothness", range=NON_NEGATIVE),
    FeatureSpec("reg_s3", neighbour_error, **_ALONG_THE_TREE),
    *specs_from(
        landmarks,
        {f"r2_{learner}": {} for learner in ("linear", "radial", "tree", "neighbours")},
        group="landmarking",
        range=(-1, 1),
    ),
)

FEATURES = tuple(
    replace(spec, reference="regression")
    for spec in (
        *(general.ROWS, general.COLUMNS, _BINARY, *statistical.CORE, _ENTROPY),
        *(replace(spec, tasks=REGRESSION) for spec in _OF_THE_LABEL),
    )
)
