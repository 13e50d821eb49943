"""C4.5's error-based pruning, with subtree raising (Quinlan 1993, chapter 4).

A leaf's errors are estimated by the upper confidence limit of its error rate. From the bottom up,
a subtree gives way to a leaf, or else to its own larger branch, where that estimate is no worse.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel
from metafeatures.kernels.paper.growth import Grown

CONFIDENCE = 0.25
_Z = NormalDist().inv_cdf(1 - CONFIDENCE)
# The simpler tree wins unless it is estimated to make this many more errors.
_ALLOWANCE = 0.1 + 1e-6


class Tree(NamedTuple):
    """Nodes in preorder, so that node k's left child is k + 1.

    A leaf's `column` and `right` are -1, as is the root's `parent`, and a leaf's `threshold` is NaN.
    Values up to `threshold` go left. `label` is the majority class.
    Node k holds ``rows[start[k] : start[k] + size[k]]``.
    """

    column: Ints
    threshold: Floats
    parent: Ints
    right: Ints
    depth: Ints
    label: Ints
    start: Ints
    size: Ints
    rows: Indices


# The first four are `Grown.nodes`.
_COLUMN, _RIGHT, _START, _SIZE, _LEFT, _LABEL, _PARENT, _DEPTH = range(8)


def prune(grown: Grown, columns: Floats, y: Indices, preference: Ints) -> Tree:
    """The pruned tree. `preference` lists the classes in the order in which they win a tied leaf."""
    nodes = np.empty((len(grown.nodes), 8), np.int64)
    nodes[:, :4] = grown.nodes
    kept, kept_threshold, rows = (
        np.empty(nodes.shape[::-1], np.int64),
        np.empty(len(nodes)),
        grown.rows.copy(),
    )
    count = _prune(nodes, grown.threshold.copy(), rows, columns, y, preference, kept, kept_threshold)
    column, right, start, size, _, label, parent, depth = kept[:, :count]
    return Tree(column, kept_threshold[:count], parent, right, depth, label, start, size, rows)


@kernel
def _prune(
    nodes: Ints,
    threshold: Floats,
    rows: Indices,
    columns: Floats,
    y: Indices,
    preference: Ints,
    kept: Ints,
    kept_threshold: Floats,
) -> int:
    """Prune `nodes` in place, list what is left in `kept`, and return its length."""
    counts, extra = (
        np.empty((len(nodes), len(preference)), np.int64),
        np.zeros((len(nodes), len(preference)), np.int64),
    )
    waiting, scratch = np.empty(2 * len(nodes) + 1, np.int64), np.empty(len(nodes), np.int64)
    errors = np.empty(len(nodes))
    _collapse(nodes, rows, y, preference, counts, errors)
    # A node waits as k until its children are pruned, and then as ~k for its own verdict.
    waiting[0], pending = 0, 1
    while pending > 0:
        pending -= 1
        node = waiting[pending]
        if node >= 0 and nodes[node, _COLUMN] >= 0:
            waiting[pending], waiting[pending + 1] = ~node, nodes[node, _RIGHT]
            waiting[pending + 2] = nodes[node, _LEFT]
            pending += 3
            continue
        node = max(node, ~node)
        as_leaf = _estimate(nodes[node, _SIZE], counts[node, nodes[node, _LABEL]])
        if nodes[node, _COLUMN] < 0:
            errors[node] = as_leaf
            continue
        smaller, larger = nodes[node, _LEFT], nodes[node, _RIGHT]
        if nodes[smaller, _SIZE] > nodes[larger, _SIZE]:
            smaller, larger = larger, smaller
        errors[node] = errors[smaller] + errors[larger]
        raised = errors[larger] + _added_errors(
            nodes, threshold, rows, columns, y, larger, smaller, counts, extra, errors, scratch
        )
        if as_leaf < min(errors[node], raised) + _ALLOWANCE:
            nodes[node, _COLUMN], errors[node] = -1, as_leaf
        elif raised < errors[node] + _ALLOWANCE:
            nodes[node, _COLUMN], threshold[node] = nodes[larger, _COLUMN], threshold[larger]
            nodes[node, _LEFT], nodes[node, _RIGHT] = nodes[larger, _LEFT], nodes[larger, _RIGHT]
            _deal_again(nodes, threshold, rows, columns, y, preference, node, counts, scratch)
            waiting[pending] = node
            pending += 1
    return _list_in_preorder(nodes, threshold, waiting, kept, kept_threshold)


@lean_kernel
def _collapse(nodes: Ints, rows: Indices, y: Indices, preference: Ints, counts: Ints, mistakes: Floats) -> None:
    """Count each node's classes, and make a leaf of each subtree that gets no more rows right than one."""
    for node in range(len(nodes) - 1, -1, -1):
        left, right = node + 1, nodes[node, _RIGHT]
        nodes[node, _LEFT] = left
        _count_classes(nodes, node, rows, y, preference, counts)
        mistakes[node] = nodes[node, _SIZE] - counts[node, nodes[node, _LABEL]]
        if right >= 0 and mistakes[left] + mistakes[right] < mistakes[node]:
            mistakes[node] = mistakes[left] + mistakes[right]
        else:
            nodes[node, _COLUMN] = -1


@lean_kernel
def _count_classes(nodes: Ints, node: int, rows: Indices, y: Indices, preference: Ints, counts: Ints) -> None:
    for label in range(len(preference)):
        counts[node, label] = 0
    for position in range(nodes[node, _START], nodes[node, _START] + nodes[node, _SIZE]):
        counts[node, y[rows[position]]] += 1
    nodes[node, _LABEL] = preference[0]
    for label in preference:
        if counts[node, label] > counts[node, nodes[node, _LABEL]]:
            nodes[node, _LABEL] = label


@lean_kernel
def _estimate(size: int, correct: int) -> float:
    """A leaf's errors at the upper limit: exact for none seen, else Wilson's with a continuity correction."""
    if correct == size:
        return size * (1 - math.pow(CONFIDENCE, 1 / size))
    rate = (size - correct + 0.5) / size
    spread = _Z * math.sqrt(rate * (1 - rate) / size + _Z * _Z / (4 * size * size))
    return size * (rate + _Z * _Z / (2 * size) + spread) / (1 + _Z * _Z / size)


@lean_kernel
def _added_errors(
    nodes: Ints,
    threshold: Floats,
    rows: Indices,
    columns: Floats,
    y: Indices,
    branch: int,
    sibling: int,
    counts: Ints,
    extra: Ints,
    errors: Floats,
    reached: Ints,
) -> float:
    """How much a branch's estimate would grow if it also took its sibling's rows. `extra` stays zero."""
    leaves = 0
    for position in range(nodes[sibling, _START], nodes[sibling, _START] + nodes[sibling, _SIZE]):
        row, node = rows[position], branch
        while nodes[node, _COLUMN] >= 0:
            node = nodes[node, _LEFT if columns[nodes[node, _COLUMN], row] <= threshold[node] else _RIGHT]
        # A leaf has no use for its left child, so -1 there marks it as listed.
        if nodes[node, _LEFT] >= 0:
            nodes[node, _LEFT], reached[leaves] = -1, node
            leaves += 1
        extra[node, y[row]] += 1
    added = 0.0
    for index in range(leaves):
        node, size, correct = reached[index], 0, 0
        for label in range(counts.shape[1]):
            count = counts[node, label] + extra[node, label]
            size, correct, extra[node, label] = size + count, max(correct, count), 0
        nodes[node, _LEFT] = 0
        added += _estimate(size, correct) - errors[node]
    return added


@lean_kernel
def _deal_again(
    nodes: Ints,
    threshold: Floats,
    rows: Indices,
    columns: Floats,
    y: Indices,
    preference: Ints,
    top: int,
    counts: Ints,
    waiting: Ints,
) -> None:
    """Send all of a node's rows down the branch that was raised into its place."""
    waiting[0], pending = top, 1
    while pending > 0:
        pending -= 1
        node = waiting[pending]
        _count_classes(nodes, node, rows, y, preference, counts)
        column, start, end = (
            nodes[node, _COLUMN],
            nodes[node, _START],
            nodes[node, _START] + nodes[node, _SIZE],
        )
        if column < 0:
            continue
        cut = start
        for position in range(start, end):
            if columns[column, rows[position]] <= threshold[node]:
                rows[cut], rows[position] = rows[position], rows[cut]
                cut += 1
        left, right = nodes[node, _LEFT], nodes[node, _RIGHT]
        nodes[left, _START], nodes[left, _SIZE] = start, cut - start
        nodes[right, _START], nodes[right, _SIZE] = cut, end - cut
        waiting[pending], waiting[pending + 1] = left, right
        pending += 2


@lean_kernel
def _list_in_preorder(nodes: Ints, threshold: Floats, waiting: Ints, kept: Ints, kept_threshold: Floats) -> int:
    nodes[0, _PARENT], nodes[0, _DEPTH] = -1, 0
    waiting[0], pending, count = 0, 1, 0
    while pending > 0:
        pending -= 1
        node = waiting[pending]
        for field in range(len(kept)):
            kept[field, count] = nodes[node, field]
        kept[_RIGHT, count], kept_threshold[count] = -1, np.nan
        if count > 0:
            # The right child comes after the left one, and so overwrites it here.
            kept[_RIGHT, nodes[node, _PARENT]] = count
        if nodes[node, _COLUMN] >= 0:
            kept_threshold[count] = threshold[node]
            for child in (nodes[node, _RIGHT], nodes[node, _LEFT]):
                nodes[child, _PARENT], nodes[child, _DEPTH] = count, nodes[node, _DEPTH] + 1
                waiting[pending] = child
                pending += 1
        count += 1
    return count
