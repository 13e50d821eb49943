"""Decision trees as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from metafeatures.jit import kernel
from ndse.core.dataset import Floats, Ints

LEAF = -1


@dataclass(frozen=True, eq=False)
class Trees:
    """Any number of trees, whose leaves each hold a vector.

    Attributes
    ----------
    roots : ndarray, (trees,)
    splits : ndarray, (nodes,)
        The input that a node tests, or `LEAF`.
    thresholds : ndarray, (nodes,)
    children : ndarray, (nodes,)
        The later node that takes inputs up to the threshold. The one after it takes the others.
        For a leaf, its row of `leaves`.
    leaves : ndarray, (leaves, outputs)
    """

    roots: Ints
    splits: Ints
    thresholds: Floats
    children: Ints
    leaves: Floats

    @classmethod
    def none(cls, outputs: int) -> "Trees":
        nothing = np.zeros(0, np.int64)
        return cls(nothing, nothing, np.zeros(0), nothing, np.zeros((0, outputs)))

    @classmethod
    def complete(cls, splits: Ints, thresholds: Floats, leaves: Floats) -> "Trees":
        """Full trees of one depth, from their tests, (trees, 2**depth - 1), and leaves, (trees, 2**depth, outputs)."""
        count, inner = splits.shape
        tests, limits = np.full((count, 2 * inner + 1), LEAF), np.zeros((count, 2 * inner + 1))
        tests[:, :inner], limits[:, :inner] = splits, thresholds
        roots, children = _complete_links(count, inner)
        return cls(roots, tests.ravel(), limits.ravel(), children, leaves.reshape(-1, leaves.shape[-1]))

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        nodes = np.cumsum([0, *(len(part.splits) for part in parts)])
        leaves = np.cumsum([0, *(len(part.leaves) for part in parts)])
        return cls(
            np.concatenate([part.roots + nodes[index] for index, part in enumerate(parts)]),
            np.concatenate([part.splits for part in parts]),
            np.concatenate([part.thresholds for part in parts]),
            np.concatenate(
                [
                    part.children + np.where(part.splits == LEAF, leaves[index], nodes[index])
                    for index, part in enumerate(parts)
                ]
            ),
            np.concatenate([part.leaves for part in parts]),
        )

    def __call__(self, inputs: Floats) -> Floats:
        """The sum of each row's leaves, (rows, outputs). `inputs` is (inputs, rows)."""
        return _sum_leaves(self.roots, self.splits, self.thresholds, self.children, self.leaves, inputs)


@cache
def _complete_links(count: int, inner: int) -> tuple[Ints, Ints]:
    """The `roots` and `children` of full trees with so many inner nodes each."""
    roots = np.arange(count) * (2 * inner + 1)
    leaf_rows = np.arange(count * (inner + 1)).reshape(count, inner + 1)
    return roots, np.hstack([roots[:, None] + 2 * np.arange(inner) + 1, leaf_rows]).ravel()


@kernel
def _sum_leaves(
    roots: Ints, splits: Ints, thresholds: Floats, children: Ints, leaves: Floats, inputs: Floats
) -> Floats:
    sums = np.zeros((inputs.shape[1], leaves.shape[1]))
    for root in roots:
        for row in range(len(sums)):
            node = root
            while splits[node] != LEAF:
                node = children[node] + (inputs[splits[node], row] > thresholds[node])
            for output in range(leaves.shape[1]):
                sums[row, output] += leaves[children[node], output]
    return sums
