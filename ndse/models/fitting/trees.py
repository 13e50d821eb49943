"""From a tree that was grown on bins to one that a model can hold."""

import numpy as np

from metafeatures.kernels.learners.trees import Tree
from ndse.core.dataset import Floats
from ndse.models.trees import LEAF, Trees


def with_leaves(tree: Tree, thresholds: Floats, contents: Floats) -> Trees:
    """`thresholds` are those of the bins, and `contents` has a row for each node, of which the leaves' are kept."""
    is_leaf = tree.splits == LEAF
    return Trees(
        np.zeros(1, np.int64),
        tree.splits.copy(),
        np.where(is_leaf, 0.0, thresholds[tree.splits, tree.cuts]),
        np.where(is_leaf, is_leaf.cumsum() - 1, tree.children),
        contents[is_leaf],
    )
