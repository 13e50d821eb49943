"""The unpruned Gini tree that scikit-learn grows for pymfe, ties and all.

Each column is sorted once. A node owns one stretch of every column's order, and a split
divides those stretches stably, so nothing is sorted again.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Flags, Floats, Indices, Ints, Singles
from metafeatures.jit import kernel, subkernel

# scikit-learn reads float32, and splits only between values further apart than this.
RESOLUTION = np.float32(1e-7)
_STREAM_LIMIT = 2**31
# Splits this close to the best so far, relatively, are compared in scikit-learn's own arithmetic.
_NEAR = 1 - 1e-9


class Tree(NamedTuple):
    """Nodes in preorder, so that node k's left child is k + 1.

    A leaf's `column` is -1, and so is the root's `parent`. `label` is the majority class.
    Node k holds ``rows[start[k] : start[k] + size[k]]``. `gain` is each split's fall in Gini impurity, times its rows.
    """

    column: Ints
    parent: Ints
    right: Ints
    depth: Ints
    label: Ints
    start: Ints
    size: Ints
    rows: Indices
    gain: Floats


_COLUMN, _PARENT, _RIGHT, _DEPTH, _LABEL, _START, _SIZE = range(7)


def grow_tree(columns: Floats, order: Indices, y: Indices, classes: int, seed: int) -> Tree:
    """The tree of ``DecisionTreeClassifier(random_state=seed)``. `order` sorts each of `columns`."""
    nodes = np.empty((2 * len(y), 7), np.int64)
    gain = np.zeros(2 * len(y))
    rows = np.arange(len(y), dtype=np.uint32)
    count = _grow(
        columns.astype(np.float32), order.copy(), y, classes, _stream_start(seed), nodes, gain, rows
    )
    return Tree._make((*nodes[:count].T.copy(), rows, gain[:count]))


@cache
def _stream_start(seed: int) -> int:
    return int(np.random.RandomState(seed).randint(0, _STREAM_LIMIT - 1)) or 1


@kernel
def _grow(
    values: Singles,
    order: Indices,
    y: Indices,
    classes: int,
    stream: int,
    nodes: Ints,
    gain: Floats,
    rows: Indices,
) -> int:
    """Grow depth first, left child first, as the order of the random draws requires. Returns the node count."""
    pool, drawn = np.arange(len(values)), np.empty(len(values), np.int64)
    totals, left = np.empty(classes, np.int64), np.empty(classes, np.int64)
    goes_left, spare = np.empty(len(y), np.bool_), np.empty_like(rows)
    waiting = np.empty((len(y) + 1, 4), np.int64)
    pending, count = _push(waiting, np.int64(0), np.int64(-1), np.int64(0), len(y), np.int64(0)), 0
    while pending > 0:
        pending -= 1
        parent, start, end, constants = (
            waiting[pending, 0],
            waiting[pending, 1],
            waiting[pending, 2],
            waiting[pending, 3],
        )
        node, count = count, count + 1
        label = _count_classes(rows, start, end, y, totals)
        _record_leaf(nodes, node, parent, label, start, end)
        if totals[label] == end - start:
            continue
        stream, constants = _draw_columns(values, order, start, end, pool, constants, stream, drawn)
        varying = len(pool) - constants
        column, cut, gain[node] = _best_split(values, order, y, start, end, drawn, varying, totals, left)
        if column < 0:
            continue
        nodes[node, _COLUMN] = column
        _divide(order, rows, column, start, cut, end, drawn, varying, goes_left, spare)
        pending = _push(waiting, pending, node, cut, end, constants)
        pending = _push(waiting, pending, node, start, cut, constants)
    return count


@subkernel
def _push(waiting: Ints, pending: int, parent: int, start: int, end: int, constants: int) -> int:
    waiting[pending, 0], waiting[pending, 1] = parent, start
    waiting[pending, 2], waiting[pending, 3] = end, constants
    return pending + 1


@subkernel
def _count_classes(rows: Indices, start: int, end: int, y: Indices, totals: Ints) -> int:
    """Fill `totals`, and return the first of the largest classes."""
    totals[:] = 0
    for position in range(start, end):
        totals[y[rows[position]]] += 1
    largest = 0
    for label in range(len(totals)):
        if totals[label] > totals[largest]:
            largest = label
    return largest


@subkernel
def _record_leaf(nodes: Ints, node: int, parent: int, label: int, start: int, end: int) -> None:
    nodes[node, _COLUMN], nodes[node, _RIGHT], nodes[node, _DEPTH] = -1, -1, 0
    nodes[node, _PARENT], nodes[node, _LABEL] = parent, label
    nodes[node, _START], nodes[node, _SIZE] = start, end - start
    if parent >= 0:
        nodes[node, _DEPTH] = nodes[parent, _DEPTH] + 1
        # The right child is recorded after the left one, and so overwrites it here.
        nodes[parent, _RIGHT] = node


@subkernel
def _draw_columns(
    values: Singles, order: Indices, start: int, end: int, pool: Ints, known: int, stream: int, drawn: Ints
) -> tuple[int, int]:
    """List the node's varying columns in `drawn`, in the random order that breaks ties between them.

    `pool` holds the `known` constant columns, then those found constant here, then the undrawn, then the drawn.
    Known constants still use up a draw each. Returns the stream's state and the new number of constants.
    """
    redrawn, constants, undrawn = 0, known, len(pool)
    while undrawn > constants:
        stream = _xorshift(stream)
        found = constants - known
        pick = redrawn + np.uint32(stream % _STREAM_LIMIT) % np.uint32(undrawn - found - redrawn)
        if pick < known:
            redrawn += 1
            continue
        column = pool[pick + found]
        if values[column, order[column, end - 1]] <= values[column, order[column, start]] + RESOLUTION:
            pool[pick + found], pool[constants] = pool[constants], column
            constants += 1
        else:
            drawn[len(pool) - undrawn] = column
            undrawn -= 1
            pool[pick + found], pool[undrawn] = pool[undrawn], column
    return stream, constants


@subkernel
def _xorshift(state: int) -> int:
    """Marsaglia's 32-bit generator with shifts 13, 17 and 5."""
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    return state ^ ((state << 5) & 0xFFFFFFFF)


@subkernel
def _best_split(
    values: Singles,
    order: Indices,
    y: Indices,
    start: int,
    end: int,
    drawn: Ints,
    varying: int,
    totals: Ints,
    left: Ints,
) -> tuple[int, int, float]:
    """The first best column and cut, and their gain. The column is -1 if no cut exists."""
    size, squares = end - start, 0
    for total in totals:
        squares += total * total
    best, best_column, best_cut = -np.inf, -1, 0
    for index in range(varying):
        column = drawn[index]
        if len(totals) == 2:
            merit, cut = _scan_two_classes(values, order, column, y, start, end, totals[1], best)
        else:
            merit, cut = _scan_classes(values, order, column, y, start, end, totals, squares, left, best)
        if merit > best:
            best, best_column, best_cut = merit, column, cut
    return best_column, best_cut, (best + size - squares / size if best_column >= 0 else 0.0)


@subkernel
def _scan_classes(
    values: Singles,
    order: Indices,
    column: int,
    y: Indices,
    start: int,
    end: int,
    totals: Ints,
    squares: int,
    left: Ints,
    best: float,
) -> tuple[float, int]:
    """A column's first cut with the highest merit above `best`. Sums of squared counts are kept running."""
    left[:] = 0
    size, cut = end - start, 0
    left_squares, right_squares = 0, squares
    bar = (best + size) * _NEAR
    for below in range(1, size):
        label = y[order[column, np.uint64(start + below - 1)]]
        left_squares += 2 * left[label] + 1
        right_squares -= 2 * (totals[label] - left[label]) - 1
        left[label] += 1
        above = size - below
        near_best = left_squares * float(above) + right_squares * float(below) >= bar * (below * above)
        if near_best and _can_cut(values, order, column, start + below):
            merit = _merit(below, left_squares, above, right_squares)
            if merit > best:
                best, cut, bar = merit, start + below, (merit + size) * _NEAR
    return best, cut


@subkernel
def _scan_two_classes(
    values: Singles, order: Indices, column: int, y: Indices, start: int, end: int, all_ones: int, best: float
) -> tuple[float, int]:
    """`_scan_classes` for the commonest case, where one running count says everything."""
    size, cut, ones = end - start, 0, 0
    # A cut's gain is 2 * excess**2 / (size * below * above), and its merit is that less the node's impurity.
    impurity = 2 * all_ones * (size - all_ones) / size
    bar = (best + impurity * _NEAR) * size / 2
    for below in range(1, size):
        ones += y[order[column, np.uint64(start + below - 1)]]
        above = size - below
        excess = float(ones * size - all_ones * below)
        if excess * excess >= bar * (below * above) and _can_cut(values, order, column, start + below):
            other_ones = all_ones - ones
            left_squares = ones * ones + (below - ones) * (below - ones)
            right_squares = other_ones * other_ones + (above - other_ones) * (above - other_ones)
            merit = _merit(below, left_squares, above, right_squares)
            if merit > best:
                best, cut, bar = merit, start + below, (merit + impurity * _NEAR) * size / 2
    return best, cut


@subkernel
def _can_cut(values: Singles, order: Indices, column: int, position: int) -> bool:
    low, high = order[column, np.uint64(position - 1)], order[column, np.uint64(position)]
    return bool(values[column, high] > values[column, low] + RESOLUTION)


@subkernel
def _merit(below: int, left_squares: int, above: int, right_squares: int) -> float:
    """Minus the children's weighted impurity. Rounding decides ties, so the order of operations is scikit-learn's."""
    return -above * (1.0 - right_squares / (above * above)) - below * (1.0 - left_squares / (below * below))


@subkernel
def _divide(
    order: Indices,
    rows: Indices,
    column: int,
    start: int,
    cut: int,
    end: int,
    drawn: Ints,
    varying: int,
    goes_left: Flags,
    spare: Indices,
) -> None:
    """Put the left child's rows first in the order of every column that still varies."""
    for position in range(start, end):
        rows[position] = order[column, position]
        goes_left[rows[position]] = position < cut
    for index in range(varying):
        if drawn[index] != column:
            _divide_column(order, drawn[index], start, end, goes_left, spare)


@subkernel
def _divide_column(
    order: Indices, column: int, start: int, end: int, goes_left: Flags, spare: Indices
) -> None:
    # Each row is written to both sides and kept on one, as a branch here would be mispredicted half the time.
    kept, moved = np.uint64(start), np.uint64(0)
    for position in range(np.uint64(start), np.uint64(end)):
        row = order[column, position]
        order[column, kept] = spare[moved] = row
        kept += np.uint64(goes_left[row])
        moved += np.uint64(1) - np.uint64(goes_left[row])
    for offset in range(moved):
        order[column, kept + np.uint64(offset)] = spare[offset]
