"""The 29 features of the NDSE paper, for any number of classes.

Columns count as z-scored, and a tied leaf predicts the smaller class.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Floats
from metafeatures.context import Context, UndefinedError, classes, finite_columns, intermediate
from metafeatures.groups.general import COLUMNS, ROWS
from metafeatures.kernels.paper.bins import update_information
from metafeatures.kernels.paper.growth import NOTHING_GROWN, Grown, grow
from metafeatures.kernels.paper.moments import update_moments
from metafeatures.kernels.paper.pruning import Tree, prune
from metafeatures.kernels.paper.summaries import column_features, tree_features
from metafeatures.spec import CLASSIFICATION, NON_NEGATIVE, specs_from


class Moments(NamedTuple):
    """`kurtosis` is 3 for a normal column, and `correlation` is the mean of the signed ones."""

    unit: Floats
    sd: Floats
    skewness: Floats
    kurtosis: Floats
    correlation: float


class SupervisedBins(NamedTuple):
    """Each column's entropy and information about the class, in bits."""

    entropy: Floats
    information: Floats


@intermediate("values")
def raw_moments(context: Context) -> Moments:
    if (earlier := context.earlier(raw_moments)) is None:
        parts, stale = [np.empty(context.columns.shape), *np.empty((3, context.width))], np.arange(context.width)
    else:
        parts, stale = [part.copy() for part in earlier[:4]], context.changed
    found = Moments._make([*parts, update_moments(context[finite_columns], context.order, stale, *parts)])
    if np.isnan(found.sd).any():
        raise UndefinedError
    return found


def supervised_bins(context: Context) -> SupervisedBins:
    (codes, counts), earlier = context[classes], context.earlier(supervised_bins)
    if earlier is None or context.relabelled:
        found, stale = SupervisedBins(*np.empty((2, context.width))), np.arange(context.width)
    else:
        found, stale = SupervisedBins(*np.array(earlier)), context.changed
    columns = context[finite_columns]
    update_information(columns, context.order, codes, len(counts), _n_log_n(context.rows), stale, *found)
    return found


def grown_tree(context: Context) -> Grown:
    """Subtrees that no changed column or label reaches are taken from the earlier table's."""
    (codes, counts), earlier, before = context[classes], context.earlier(grown_tree), context.earlier(classes)
    if earlier is None or before is None or len(before.counts) != len(counts):
        changes = NOTHING_GROWN, np.arange(context.width), np.zeros(context.rows, np.bool_)
    else:
        changes = earlier, context.changed, codes != before.codes
    sd = context[raw_moments].sd
    return grow(context.columns, context.order, sd, codes, len(counts), _n_log_n(context.rows), *changes)


def pruned_tree(context: Context) -> Tree:
    codes, counts = context[classes]
    return prune(context[grown_tree], context.columns, codes, counts.argsort(kind="stable"))


def column_summaries(context: Context) -> tuple[float, ...]:
    _, _, skewness, kurtosis, correlation = context[raw_moments]
    counts, n_log_n = context[classes].counts, _n_log_n(context.rows)
    return correlation, *column_features(skewness, kurtosis, *context[supervised_bins], counts, n_log_n)


def pruned_tree_summaries(context: Context) -> tuple[float, ...]:
    tree = context[pruned_tree]
    return tree_features(tree.column, tree.depth, tree.label, context.width, len(context[classes].counts))


@lru_cache(maxsize=32)
def _n_log_n(rows: int) -> Floats:
    counts = np.arange(rows + 1.0)
    return counts * np.log2(np.maximum(counts, 1))


_BINNED = {"group": "information", "needs": (supervised_bins,)}
_TREE_NAMES = """
    attr_dev branch_dev level_dev height leaves attr_max branch_max level_max attr_mean branch_mean
    level_mean attr_min branch_min nodes width class_dev class_max class_min class_mean
"""
_TREE_QUANTITIES = {
    "attr": "splits_per_column",
    "branch": "leaves_branch",
    "level": "splits_per_level",
    "class": "class_leaves",
}


def _tree_quantity(name: str) -> str:
    """Unlike pymfe's, these summaries count the zeros too, and `nodes` counts the leaves."""
    stem, _, summary = name.partition("_")
    return f"{_TREE_QUANTITIES[stem]}.{summary}" if summary else {"nodes": "nodes_and_leaves"}.get(name, name)


FEATURES = (
    replace(ROWS, name="instances", reference="paper"),
    replace(COLUMNS, name="features", reference="paper"),
    *specs_from(
        column_summaries,
        {
            "cor_mean": {"quantity": "signed_cor.mean", "range": (-1, 1)},
            "skewness_mean": {"quantity": "skewness.mean"},
            "kurtosis_mean": {"quantity": "raw_kurtosis.mean"},
            "class_entropy": {"quantity": "normalised_class_ent", "group": "information"},
            "attr_entropy_mean": _BINNED | {"quantity": "normalised_bin_ent.mean"},
            "mut_inf_mean": _BINNED | {"quantity": "mut_inf.mean"},
            "mut_inf_max": _BINNED | {"quantity": "mut_inf.max"},
            "noise_signal": _BINNED | {"quantity": "binned_ns_ratio"},
        },
        group="statistical",
        tasks=CLASSIFICATION,
        reference="paper",
    ),
    *specs_from(
        pruned_tree_summaries,
        {name: {"quantity": _tree_quantity(name)} for name in _TREE_NAMES.split()}
        | {"leaves": {"range": (1, math.inf)}},
        group="tree",
        range=NON_NEGATIVE,
        tasks=CLASSIFICATION,
        needs=(pruned_tree,),
        grows_with_rows=True,
        reference="paper",
    ),
)
