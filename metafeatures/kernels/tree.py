"""The unpruned Gini tree that scikit-learn grows for pymfe, ties and all.

Each column is sorted once. A node owns one stretch of every column's order, and a split
divides those stretches stably, so nothing is sorted again. A binary column has only one cut,
so it needs no order, and its rows are just counted.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Floats, Indices, Ints, Singles
from metafeatures.jit import kernel, lean_kernel, subkernel

Sides = NDArray[np.uint8]

# scikit-learn reads float32, and splits only between values further apart than this.
RESOLUTION = np.float32(1e-7)
_STREAM_LIMIT = 2**31
# Splits this close to the best so far, relatively, are compared in scikit-learn's own arithmetic.
_NEAR = 1 - 1e-9


COLUMN, PARENT, RIGHT, DEPTH, LABEL, SIZE, START = range(7)


class Tree(NamedTuple):
    """Nodes in preorder, so that node k's left child is k + 1.

    `nodes` has one row for each of the properties below. A leaf's `column` is -1, and so is the root's
    `parent`. `label` is the majority class. Node k holds ``rows[start[k] : start[k] + size[k]]``.
    `gain` is each split's fall in Gini impurity, times its rows.
    """

    nodes: Ints
    rows: Indices
    gain: Floats

    @property
    def column(self) -> Ints:
        return self.nodes[COLUMN]

    @property
    def parent(self) -> Ints:
        return self.nodes[PARENT]

    @property
    def right(self) -> Ints:
        return self.nodes[RIGHT]

    @property
    def depth(self) -> Ints:
        return self.nodes[DEPTH]

    @property
    def label(self) -> Ints:
        return self.nodes[LABEL]

    @property
    def size(self) -> Ints:
        return self.nodes[SIZE]

    @property
    def start(self) -> Ints:
        return self.nodes[START]


class _Binary(NamedTuple):
    """The columns that have two values. `place` is each column's number among them, or -1.

    `is_low` is (rows, binary columns). `lows` counts it over one node, for each class.
    """

    place: Ints
    is_low: Sides
    lows: NDArray[np.int32]


def grow_tree(columns: Floats, order: Indices, y: Indices, classes: int, seed: int) -> Tree:
    """The tree of ``DecisionTreeClassifier(random_state=seed)``. `order` sorts each of `columns`."""
    return Tree._make(_grow(columns, order, y, classes, _stream_start(seed)))


@cache
def _stream_start(seed: int) -> int:
    return int(np.random.RandomState(seed).randint(0, _STREAM_LIMIT - 1)) or 1


@kernel
def _grow(columns: Floats, sorted_rows: Indices, y: Indices, classes: int, stream: int) -> tuple[Ints, Indices, Floats]:
    """Grow depth first, left child first, as the order of the random draws requires."""
    width, length = columns.shape
    nodes, gain = np.empty((2 * length, 7), np.int64), np.empty(2 * length)
    rows = np.empty(length, np.uint32)
    values, orders = np.empty((width, length), np.float32), np.empty((2, width, length), np.uint32)
    pool, drawn = np.empty(width, np.int64), np.empty(width, np.int64)
    totals, left = np.empty(classes, np.int64), np.empty(classes, np.int64)
    # Each waiting node has its parent, its start and end, and the number of columns known to be constant.
    waiting, goes_left = np.empty((length + 1, 4), np.int64), np.empty(length, np.uint8)
    _prepare(columns, values, pool, rows)
    binary = _find_binary(values, sorted_rows, classes)
    waiting[0, 0], waiting[0, 1], waiting[0, 2], waiting[0, 3] = -1, 0, length, 0
    pending, count = 1, 0
    while pending > 0:
        pending -= 1
        parent, start, end = waiting[pending, 0], waiting[pending, 1], waiting[pending, 2]
        node, count, constants = count, count + 1, waiting[pending, 3]
        label = _count_classes(rows, start, end, y, totals)
        _record_leaf(nodes, node, parent, label, start, end)
        gain[node] = 0.0
        if totals[label] == end - start:
            continue
        # A node reads the orders that its parent wrote, and writes its children's into the other half.
        depth = nodes[node, DEPTH]
        order, divided = sorted_rows if depth == 0 else orders[depth % 2], orders[1 - depth % 2]
        _count_lows(binary, rows, start, end, y)
        stream, constants = _draw_columns(values, order, binary, start, end, pool, constants, stream, drawn)
        varying = width - constants
        column, cut, gain[node] = _best_split(values, order, binary, y, start, end, drawn, varying, totals, left)
        if column < 0:
            continue
        nodes[node, COLUMN] = column
        ranked = order[column]
        if binary.place[column] >= 0:
            ranked = divided[column]
            _rank_binary(binary, column, rows, start, cut, end, ranked, goes_left)
        if _assign_sides(ranked, y, start, cut, end, rows, goes_left):
            _divide_orders(order, divided, binary, drawn, varying, start, cut, end, goes_left)
        pending = _push(waiting, pending, node, cut, end, constants)
        pending = _push(waiting, pending, node, start, cut, constants)
    return _transposed(nodes, count), rows, gain[:count]


@subkernel
def _transposed(nodes: Ints, count: int) -> Ints:
    by_property = np.empty((nodes.shape[1], count), np.int64)
    for node in range(count):
        for index in range(nodes.shape[1]):
            by_property[index, node] = nodes[node, index]
    return by_property


@lean_kernel
def _prepare(columns: Floats, values: Singles, pool: Ints, rows: Indices) -> None:
    for column in range(len(columns)):
        pool[column] = column
        for row in range(len(rows)):
            values[column, row] = columns[column, row]
    for row in range(len(rows)):
        rows[row] = row


@subkernel
def _find_binary(values: Singles, order: Indices, classes: int) -> _Binary:
    width, length = values.shape
    place, count = np.empty(width, np.int64), 0
    for column in range(width):
        low, high, between = values[column, order[column, 0]], values[column, order[column, -1]], False
        for row in range(length):
            between |= (values[column, row] != low) & (values[column, row] != high)
        place[column] = count if high > low + RESOLUTION and not between else -1
        count += place[column] >= 0
    is_low = np.empty((length, count), np.uint8)
    for column in range(width):
        low, number = values[column, order[column, 0]], np.uint64(place[column])
        for row in range(length if place[column] >= 0 else 0):
            is_low[row, number] = values[column, row] == low
    return _Binary(place, is_low, np.empty((classes, count), np.int32))


@lean_kernel
def _push(waiting: Ints, pending: int, parent: int, start: int, end: int, constants: int) -> int:
    waiting[pending, 0], waiting[pending, 1] = parent, start
    waiting[pending, 2], waiting[pending, 3] = end, constants
    return pending + 1


@lean_kernel
def _count_classes(rows: Indices, start: int, end: int, y: Indices, totals: Ints) -> int:
    """Fill `totals`, and return the first of the largest classes."""
    for label in range(len(totals)):
        totals[label] = 0
    for position in range(np.uint64(start), np.uint64(end)):
        totals[y[rows[position]]] += 1
    largest = 0
    for label in range(len(totals)):
        if totals[label] > totals[largest]:
            largest = label
    return largest


@lean_kernel
def _count_lows(binary: _Binary, rows: Indices, start: int, end: int, y: Indices) -> None:
    classes, count = binary.lows.shape
    if count == 0:
        return
    for label in range(classes):
        for place in range(count):
            binary.lows[label, place] = 0
    for position in range(np.uint64(start), np.uint64(end)):
        row = rows[position]
        label = y[row]
        for place in range(count):
            binary.lows[label, place] += binary.is_low[row, place]


@lean_kernel
def _record_leaf(nodes: Ints, node: int, parent: int, label: int, start: int, end: int) -> None:
    nodes[node, COLUMN], nodes[node, RIGHT], nodes[node, DEPTH] = -1, -1, 0
    nodes[node, PARENT], nodes[node, LABEL] = parent, label
    nodes[node, START], nodes[node, SIZE] = start, end - start
    if parent >= 0:
        nodes[node, DEPTH] = nodes[parent, DEPTH] + 1
        # The right child is recorded after the left one, and so overwrites it here.
        nodes[parent, RIGHT] = node


@lean_kernel
def _draw_columns(
    values: Singles,
    order: Indices,
    binary: _Binary,
    start: int,
    end: int,
    pool: Ints,
    known: int,
    stream: int,
    drawn: Ints,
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
        if _is_constant(values, order, binary, column, start, end):
            pool[pick + found], pool[constants] = pool[constants], column
            constants += 1
        else:
            drawn[len(pool) - undrawn] = column
            undrawn -= 1
            pool[pick + found], pool[undrawn] = pool[undrawn], column
    return stream, constants


@lean_kernel
def _is_constant(values: Singles, order: Indices, binary: _Binary, column: int, start: int, end: int) -> bool:
    if binary.place[column] < 0:
        return bool(values[column, order[column, end - 1]] <= values[column, order[column, start]] + RESOLUTION)
    lows = 0
    for label in range(len(binary.lows)):
        lows += binary.lows[label, binary.place[column]]
    return lows in (0, end - start)


@lean_kernel
def _xorshift(state: int) -> int:
    """Marsaglia's 32-bit generator with shifts 13, 17 and 5."""
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    return state ^ ((state << 5) & 0xFFFFFFFF)


@lean_kernel
def _best_split(
    values: Singles,
    order: Indices,
    binary: _Binary,
    y: Indices,
    start: int,
    end: int,
    drawn: Ints,
    varying: int,
    totals: Ints,
    left: Ints,
) -> tuple[int, int, float]:
    """The first best column and cut, and their gain. The column is -1 if no cut exists."""
    # Starting from a constant 0 would make Numba compile `_scan_classes` twice.
    size, squares = end - start, totals[0] * totals[0]
    for label in range(1, len(totals)):
        squares += totals[label] * totals[label]
    best, best_column, best_cut = -np.inf, -1, 0
    for index in range(varying):
        column = drawn[index]
        if binary.place[column] >= 0:
            merit, cut = _only_cut(binary, column, start, end, totals)
        elif len(totals) == 2:
            merit, cut = _scan_two_classes(values, order, column, y, start, end, totals[1], best)
        else:
            merit, cut = _scan_classes(values, order, column, y, start, end, totals, squares, left, best)
        if merit > best:
            best, best_column, best_cut = merit, column, cut
    return best_column, best_cut, (best + size - squares / size if best_column >= 0 else 0.0)


@lean_kernel
def _only_cut(binary: _Binary, column: int, start: int, end: int, totals: Ints) -> tuple[float, int]:
    below = left_squares = right_squares = 0
    for label in range(len(totals)):
        lows = binary.lows[label, binary.place[column]]
        below += lows
        left_squares += lows * lows
        right_squares += (totals[label] - lows) * (totals[label] - lows)
    return _merit(below, left_squares, end - start - below, right_squares), start + below


@lean_kernel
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
    for label in range(len(left)):
        left[label] = 0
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


@lean_kernel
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


@lean_kernel
def _can_cut(values: Singles, order: Indices, column: int, position: int) -> bool:
    low, high = order[column, np.uint64(position - 1)], order[column, np.uint64(position)]
    return bool(values[column, high] > values[column, low] + RESOLUTION)


@lean_kernel
def _merit(below: int, left_squares: int, above: int, right_squares: int) -> float:
    """Minus the children's weighted impurity. Rounding decides ties, so the order of operations is scikit-learn's."""
    return -above * (1.0 - right_squares / (above * above)) - below * (1.0 - left_squares / (below * below))


@lean_kernel
def _rank_binary(
    binary: _Binary, column: int, rows: Indices, start: int, cut: int, end: int, ranked: Indices, goes_left: Sides
) -> None:
    """Fill a node's stretch of `ranked` with its rows, in the order of a binary column."""
    for position in range(np.uint64(start), np.uint64(end)):
        goes_left[rows[position]] = binary.is_low[rows[position], binary.place[column]]
    _divide(rows, ranked, start, cut, end, goes_left)


@lean_kernel
def _assign_sides(ranked: Indices, y: Indices, start: int, cut: int, end: int, rows: Indices, goes_left: Sides) -> bool:
    """Note each row's side of the cut. Returns whether either side has more than one class, and so needs orders."""
    first_left, first_right, mixed = y[ranked[start]], y[ranked[cut]], False
    for position in range(start, end):
        row = rows[position] = ranked[position]
        goes_left[row] = position < cut
        mixed |= y[row] != (first_left if position < cut else first_right)
    return mixed


@lean_kernel
def _divide_orders(
    order: Indices,
    divided: Indices,
    binary: _Binary,
    drawn: Ints,
    varying: int,
    start: int,
    cut: int,
    end: int,
    goes_left: Sides,
) -> None:
    for index in range(varying):
        column = drawn[index]
        if binary.place[column] < 0:
            _divide(order[column], divided[column], start, cut, end, goes_left)


@lean_kernel
def _divide(ranked: Indices, divided: Indices, start: int, cut: int, end: int, goes_left: Sides) -> None:
    """Copy a node's stretch of one order, with the left child's rows first."""
    left, right = np.uint64(start), np.uint64(cut)
    for position in range(np.uint64(start), np.uint64(end)):
        row = ranked[position]
        is_left = np.uint64(goes_left[row])
        # Arithmetic picks the place, as a branch here would be mispredicted half the time.
        divided[right + (left - right) * is_left] = row
        left += is_left
        right += np.uint64(1) - is_left
