"""pymfe's model-based group: the nodes and leaves of the unpruned tree."""

import math

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.context import Context, classes, intermediate
from metafeatures.groups.pymfe.measure import Measure
from metafeatures.kernels.pymfe.trees import impurity_falls
from metafeatures.kernels.tree import Tree
from metafeatures.spec import CLASSIFICATION, SHARE


def importances(tree: Tree, y: Indices, classes: int, width: int) -> Floats:
    """scikit-learn's ``feature_importances_``."""
    falls = impurity_falls(tree.nodes, tree.rows, y, classes, width)
    return falls / total if (total := falls.sum()) > 0 else falls


@intermediate("ranks", "labels")
def importance(context: Context) -> Floats:
    y, counts = context[classes]
    return importances(context.tree, y, len(counts), context.width)


def _leaves(context: Context) -> int:
    return (len(context.tree.gain) + 1) // 2


def _at_leaves(context: Context, values: Ints) -> Ints:
    return values[context.tree.column < 0]


def _at_splits(context: Context, values: Ints) -> Ints:
    return values[context.tree.column >= 0]


def _tally(values: Ints) -> Ints:
    counts = np.bincount(values)
    return counts[counts > 0]


def leaf_depths(context: Context) -> Ints:
    return _at_leaves(context, context.tree.depth)


def leaf_shapes(context: Context) -> Floats:
    """Each leaf's term in the entropy of a walk that turns at random."""
    return context[leaf_depths] * 0.5 ** context[leaf_depths]


def _imbalance(context: Context) -> Floats:
    counts = np.bincount(context[leaf_depths])
    arrivals = (counts * 0.5 ** np.arange(len(counts)))[counts > 0]
    return arrivals * 0.5**arrivals


def _class_shares(context: Context) -> Floats:
    return _tally(_at_leaves(context, context.tree.label)) / _leaves(context)


_COUNTS = {
    "leaves": Measure(_leaves, range=(1, math.inf), at_most=("nr_inst",)),
    "nodes": Measure(lambda context: _leaves(context) - 1, at_most=("nr_inst",)),
    "nodes_per_attr": Measure(lambda context: (_leaves(context) - 1) / context.width),
    "tree_depth": Measure(lambda context: context.tree.depth),
    "leaves_branch": Measure(leaf_depths),
    "leaves_homo": Measure(lambda context: _leaves(context) / context[leaf_shapes]),
    "nodes_per_level": Measure(lambda context: _tally(_at_splits(context, context.tree.depth))),
    "nodes_repeated": Measure(lambda context: _tally(_at_splits(context, context.tree.column))),
}
_SHARES = {
    "nodes_per_inst": lambda context: (_leaves(context) - 1) / context.rows,
    "leaves_corrob": lambda context: _at_leaves(context, context.tree.size) / context.rows,
    "leaves_per_class": _class_shares,
    "tree_shape": leaf_shapes,
    "tree_imbalance": _imbalance,
    "var_importance": importance,
}
MEASURES = {
    **{name: one._replace(tasks=CLASSIFICATION, seeded=True, grows_with_rows=True) for name, one in _COUNTS.items()},
    **{name: Measure(compute, range=SHARE, tasks=CLASSIFICATION, seeded=True) for name, compute in _SHARES.items()},
}
