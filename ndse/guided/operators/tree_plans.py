"""Which small edit of a measured tree would best meet the needs.

A tree's features are summaries of a few tallies: leaves at each depth, splits on each column and so on.
An edit changes those tallies in a known way, so its effect can be told without growing a tree.
"""

import numpy as np

from metafeatures.arrays import Indices
from metafeatures.jit import kernel, lean_kernel, subkernel
from metafeatures.kernels.tree import COLUMN as SPLIT_COLUMN
from metafeatures.kernels.tree import DEPTH, PARENT, RIGHT, SIZE, START
from metafeatures.kernels.tree import LABEL as MAJORITY
from ndse.core.dataset import Floats, Ints
from ndse.guided import quantities as q

SPLIT, COLLAPSE, REMOVE, REASSIGN, TRANSFER = range(5)
"""The kinds of edit.

SPLIT: `count` rows of the leaf `node`, at one end of `column`, take the class `label`.
COLLAPSE: every row of the inner `node` takes its majority class.
REMOVE: the rows of the leaf `node` join the leaves of its sibling, which takes its parent's place.
REASSIGN: `column` takes over the split of the inner `node`.
TRANSFER: `count` rows of the leaf `node` move to the leaf `other`, and take its class.
"""
KIND, NODE, COLUMN, LABEL, COUNT, OTHER = range(6)
"""The fields of an edit."""
_LEAVES_AT, _SPLITS_ON, _LEAVES_OF, _ROWS_OF, _IMPORTANCE, _LARGEST = range(6)
_NOTHING = -1


@kernel
def plan(
    nodes: Ints,
    rows: Indices,
    gains: Floats,
    columns: Floats,
    classes: int,
    kinds: Ints,
    draws: Floats,
    change: Floats,
    weight: Floats,
) -> tuple[Ints, float]:
    """The best of some random edits, and the tree's cost that it promises. That is infinite if none is possible.

    `nodes`, `rows` and `gains` are those of a `Tree`. Each edit has a kind, and four uniform numbers in `draws`.
    """
    width, length = len(columns), max(len(columns), classes)
    for depth in nodes[DEPTH]:
        length = max(length, depth + 3)
    tallies, edits = np.zeros((6, length)), np.zeros((len(kinds) + 1, 6), np.int64)
    now, after = np.zeros(q.COUNT), np.zeros(q.COUNT)
    best, least = len(kinds), np.inf
    edits[best, KIND] = _NOTHING
    _tally(nodes, gains, edits[best], tallies)
    _summarise(tallies, width, classes, now)
    for index in range(len(kinds)):
        edit = edits[index]
        if _draw_edit(nodes, kinds[index], draws, index, width, classes, edit) and _fits(nodes, rows, columns, edit):
            _tally(nodes, gains, edit, tallies)
            _summarise(tallies, width, classes, after)
            cost = 0.0
            for quantity in range(q.LEAVES, q.COUNT):
                cost += weight[quantity] * (after[quantity] - now[quantity] - change[quantity]) ** 2
            if cost < least:
                best, least = index, cost
    return edits[best], least


@lean_kernel
def _reach(nodes: Ints, edit: Ints) -> tuple[int, int]:
    """The first and last node of the subtree that an edit changes."""
    top = last = nodes[PARENT, edit[NODE]] if edit[KIND] == REMOVE else edit[NODE]
    while nodes[SPLIT_COLUMN, last] >= 0:
        last = nodes[RIGHT, last]
    return top, last


@lean_kernel
def _draw_edit(nodes: Ints, kind: int, draws: Floats, index: int, width: int, classes: int, edit: Ints) -> bool:
    """Fill `edit` from one row of `draws`, and say whether the tree allows it."""
    is_of_leaves = kind in (SPLIT, REMOVE, TRANSFER)
    node = _find_node(nodes, draws[index, 0], is_of_leaves)
    if node < 0:
        return False
    size, label, parent = nodes[SIZE, node], nodes[MAJORITY, node], nodes[PARENT, node]
    edit[KIND], edit[NODE], edit[COLUMN] = kind, node, int(draws[index, 1] * width)
    edit[LABEL] = (label + 1 + int(draws[index, 2] * (classes - 1))) % classes
    edit[COUNT] = int((size / 2 + 1) ** draws[index, 3])
    if kind == SPLIT:
        return size > 1
    if kind == REASSIGN:
        return edit[COLUMN] != nodes[SPLIT_COLUMN, node]
    if kind == TRANSFER:
        edit[OTHER] = _find_node(nodes, draws[index, 1], is_of_leaves)
        return size > 1 and edit[OTHER] != node
    if parent < 0:
        return False
    sibling = _sibling(nodes, node)
    if kind == REMOVE:
        return nodes[SPLIT_COLUMN, sibling] >= 0
    return nodes[SPLIT_COLUMN, sibling] >= 0 or nodes[MAJORITY, sibling] != label


@lean_kernel
def _fits(nodes: Ints, rows: Indices, columns: Floats, edit: Ints) -> bool:
    """An edit that makes a split needs a column that varies in its node."""
    if edit[KIND] not in (SPLIT, REASSIGN):
        return True
    start, column = nodes[START, edit[NODE]], edit[COLUMN]
    for position in range(start + 1, start + nodes[SIZE, edit[NODE]]):
        if columns[column, rows[position]] != columns[column, rows[start]]:
            return True
    return False


@lean_kernel
def _find_node(nodes: Ints, draw: float, leaf: bool) -> int:
    """The leaf, or inner node, that a uniform number stands for, or -1. Half the numbers choose leaves by size."""
    count, by_size = nodes.shape[1], leaf and draw < 0.5
    remaining = int(2 * draw % 1 * (nodes[SIZE, 0] if by_size else (count + leaf) // 2))
    for node in range(count):
        if (nodes[SPLIT_COLUMN, node] < 0) == leaf:
            remaining -= nodes[SIZE, node] if by_size else 1
            if remaining < 0:
                return node
    return -1


@lean_kernel
def _sibling(nodes: Ints, node: int) -> int:
    parent = nodes[PARENT, node]
    return nodes[RIGHT, parent] if node == parent + 1 else parent + 1


@subkernel
def _tally(nodes: Ints, gains: Floats, edit: Ints, tallies: Floats) -> None:
    """Fill `tallies` for the tree as `edit` would leave it."""
    for which in range(tallies.shape[0]):
        for index in range(tallies.shape[1]):
            tallies[which, index] = 0.0
    kind, edited = edit[KIND], edit[NODE]
    top, last = _reach(nodes, edit) if kind in (COLLAPSE, REMOVE) else (-1, -1)
    for node in range(nodes.shape[1]):
        column, depth = nodes[SPLIT_COLUMN, node], nodes[DEPTH, node]
        label, size = nodes[MAJORITY, node], nodes[SIZE, node]
        if top <= node <= last:
            if (kind == COLLAPSE and node > top) or (kind == REMOVE and node in (top, edited)):
                continue
            column, depth = (-1, depth) if kind == COLLAPSE else (column, depth - 1)
        if column >= 0:
            column = edit[COLUMN] if kind == REASSIGN and node == edited else column
            tallies[_SPLITS_ON, column] += 1
            tallies[_IMPORTANCE, column] += gains[node]
        elif kind == SPLIT and node == edited:
            tallies[_SPLITS_ON, edit[COLUMN]] += 1
            tallies[_IMPORTANCE, edit[COLUMN]] += 2 * edit[COUNT] * (size - edit[COUNT]) / size
            _tally_leaf(tallies, depth + 1, label, size - edit[COUNT])
            _tally_leaf(tallies, depth + 1, edit[LABEL], edit[COUNT])
        else:
            moved = edit[COUNT] * ((node == edit[OTHER]) - (node == edited)) if kind == TRANSFER else 0
            _tally_leaf(tallies, depth, label, size + moved)


@lean_kernel
def _tally_leaf(tallies: Floats, depth: int, label: int, size: int) -> None:
    tallies[_LEAVES_AT, depth] += 1
    tallies[_LEAVES_OF, label] += 1
    tallies[_ROWS_OF, label] += size
    tallies[_LARGEST, 0] = max(tallies[_LARGEST, 0], size)


@subkernel
def _summarise(tallies: Floats, width: int, classes: int, out: Floats) -> None:
    """Fill in the tree's quantities."""
    rows = entropy = 0.0
    for label in range(classes):
        rows += tallies[_ROWS_OF, label]
    for label in range(classes):
        entropy -= tallies[_ROWS_OF, label] / rows * np.log2(max(tallies[_ROWS_OF, label], 1.0) / rows)
    _summarise_depths(tallies, out)
    # Numba would compile a call with constants once for each of them.
    for first in (q.USED_COLUMNS, q.ALL_COLUMNS, q.CLASSES):
        which, length = (_LEAVES_OF, classes) if first == q.CLASSES else (_SPLITS_ON, width)
        _summarise_tally(tallies, which, length, first == q.USED_COLUMNS, out, first)
    total = most = 0.0
    for column in range(width):
        total, most = total + tallies[_IMPORTANCE, column], max(most, tallies[_IMPORTANCE, column])
    leaves = out[q.LEAVES]
    out[q.NODES], out[q.SPLITS_PER_ROW] = 2 * leaves - 1, (leaves - 1) / rows
    out[q.CLASS_SHARE_SD], out[q.CLASS_ENTROPY] = out[q.CLASSES + q.SD] / leaves, entropy
    out[q.LARGEST_LEAF], out[q.TOP_IMPORTANCE] = tallies[_LARGEST, 0] / rows, most / max(total, 1e-9)


@lean_kernel
def _summarise_depths(tallies: Floats, out: Floats) -> None:
    """In a binary tree, the leaves at each depth also fix the splits at each depth."""
    leaves = depths = squared_depths = squared_splits = most_splits = widest = 0.0
    level, depth, shallowest = 1.0, 0, -1
    while level > 0 and depth < tallies.shape[1]:
        here = tallies[_LEAVES_AT, depth]
        if shallowest < 0 and here > 0:
            shallowest = depth
        leaves, depths, squared_depths = leaves + here, depths + here * depth, squared_depths + here * depth**2
        splits = level - here
        squared_splits, most_splits, widest = squared_splits + splits**2, max(most_splits, splits), max(widest, level)
        level, depth = 2 * splits, depth + 1
    height = depth - 1.0
    out[q.LEAVES], out[q.HEIGHT], out[q.WIDTH] = leaves, height, widest
    _fill_summary(out, q.DEPTHS, leaves, depths, squared_depths, float(shallowest), height)
    _fill_summary(out, q.LEVELS, height, leaves - 1, squared_splits, 1.0, most_splits)
    _fill_summary(out, q.ALL_LEVELS, height + 1, leaves - 1, squared_splits, 0.0, most_splits)


@lean_kernel
def _summarise_tally(tallies: Floats, which: int, length: int, skip_zeros: bool, out: Floats, first: int) -> None:
    number = total = squares = least = most = 0.0
    for index in range(length):
        count = tallies[which, index]
        if count > 0 or not skip_zeros:
            least = count if number == 0 else min(least, count)
            number, total, squares, most = number + 1, total + count, squares + count * count, max(most, count)
    _fill_summary(out, first, number, total, squares, least, most)


@lean_kernel
def _fill_summary(
    out: Floats, first: int, number: float, total: float, squares: float, least: float, most: float
) -> None:
    mean = total / max(number, 1.0)
    scatter, freedom = max(squares - total * mean, 0.0), max(number - 1, 1.0)
    out[first + q.MEAN], out[first + q.MIN], out[first + q.MAX] = mean, least, most
    out[first + q.SD], out[first + q.DEV] = np.sqrt(scatter / freedom), np.sqrt(scatter) / freedom
