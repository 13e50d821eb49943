"""The unpruned Gini tree that scikit-learn grows for pymfe, ties and all.

Each column is sorted once. A node owns one stretch of every column's order, and a split
divides those stretches stably, so nothing is sorted again. A binary column has only one cut,
so it needs no order, and its rows are just counted.

An order's entry is twice a row's number, plus the last bit of its class. With two classes, a scan needs nothing else.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel
from metafeatures.kernels.partition import PADDING, Sides, partition
from metafeatures.kernels.screening import Screen, screen_for, set_ceilings

Counts = NDArray[np.int32]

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


def grow_tree(columns: Floats, order: Indices, y: Indices, classes: int, seed: int) -> Tree:
    """The tree of ``DecisionTreeClassifier(random_state=seed)``. `order` sorts each of `columns`."""
    nodes, rows, gain = _grow(columns, order, y, classes, _stream_start(seed), screen_for(columns, order, classes))
    return Tree(nodes.T.copy(), rows, gain)


@cache
def _stream_start(seed: int) -> int:
    return int(np.random.RandomState(seed).randint(0, _STREAM_LIMIT - 1)) or 1


@kernel
def _grow(
    columns: Floats, order: Indices, y: Indices, classes: int, stream: int, screen: Screen | None
) -> tuple[Ints, Indices, Floats]:
    """Grow depth first, left child first, as the order of the random draws requires.

    `ranked` has the entries in each column's order, and last in the order of the tree's `rows`.
    `slots` has each binary column's number among those, and -1 for the others. `is_low` is (rows, binary columns),
    and `lows` counts it over one node, for each class.
    """
    width, length = columns.shape
    nodes, gain = np.empty((2 * length, 7), np.int64), np.empty(2 * length)
    pool, drawn, slots = np.empty(width, np.int64), np.empty(width, np.int64), np.empty(width, np.int64)
    totals, left = np.empty(classes, np.int64), np.empty(classes, np.int64)
    spare, goes_left = np.empty(length + PADDING, np.uint32), np.empty(2 * length, np.uint8)
    binaries = _number_binary(columns, order, slots)
    is_low, lows = np.empty((length, binaries), np.uint8), np.empty((classes, binaries), np.int32)
    _mark_lows(columns, order, slots, is_low)
    ranked = np.empty((width + 1, length + PADDING), np.uint32)
    _fill_entries(order, y, slots, ranked, goes_left)
    rows = ranked[width]
    for column in range(width):
        pool[column] = column
    # Each waiting node has its parent, its start and end, and the number of columns known to be constant.
    waiting = np.empty((length + 1, 4), np.int64)
    waiting[0, 0], waiting[0, 1], waiting[0, 2], waiting[0, 3] = -1, 0, length, 0
    pending, count = 1, 0
    while pending > 0:
        pending -= 1
        parent, start, end = waiting[pending, 0], waiting[pending, 1], waiting[pending, 2]
        node, count, constants = count, count + 1, waiting[pending, 3]
        if screen is None:
            label = _count_classes(rows, start, end, y, totals)
        else:
            label = _count_two_classes(rows, start, end, totals)
        _record_leaf(nodes, np.int64(node), parent, label, start, end)
        gain[node] = 0.0
        if totals[label] == end - start:
            continue
        _count_lows(is_low, rows, start, end, y, lows)
        stream, constants = _draw_columns(columns, ranked, slots, lows, start, end, pool, constants, stream, drawn)
        varying = drawn[: width - constants]
        column, cut, merit, gain[node] = _best_split(
            columns, ranked, slots, lows, y, start, end, varying, totals, left, screen
        )
        if column < 0:
            continue
        nodes[node, COLUMN] = column
        _split_rows(ranked[column], is_low, slots[column], start, cut, end, rows, goes_left, spare)
        # Only two pure children have a merit of 0, and they need no orders.
        if merit < 0:
            for other in varying:
                if slots[other] < 0 and other != column:
                    partition(ranked[other], start, cut, end, goes_left, spare)
        for first, last in (cut, end), (start, cut):
            waiting[pending, 0], waiting[pending, 1] = node, first
            waiting[pending, 2], waiting[pending, 3] = last, constants
            pending += 1
    for position in range(length):
        spare[position] = _row(rows[position])
    return nodes[:count], spare[:length], gain[:count]


@lean_kernel
def _number_binary(columns: Floats, order: Indices, slots: Ints) -> int:
    """Fill `slots`, and return the number of binary columns."""
    count, length = 0, columns.shape[1]
    for column in range(len(columns)):
        low, high = np.float32(columns[column, order[column, 0]]), np.float32(columns[column, order[column, -1]])
        between = False
        for row in range(length):
            value = np.float32(columns[column, row])
            between |= (value != low) & (value != high)
        slots[column] = count if high > low + RESOLUTION and not between else -1
        count += slots[column] >= 0
    return count


@lean_kernel
def _mark_lows(columns: Floats, order: Indices, slots: Ints, is_low: Sides) -> None:
    for column in range(len(columns)):
        if slots[column] >= 0:
            low, slot = np.float32(columns[column, order[column, 0]]), np.uint64(slots[column])
            for row in range(len(is_low)):
                is_low[row, slot] = np.float32(columns[column, row]) == low


@lean_kernel
def _fill_entries(order: Indices, y: Indices, slots: Ints, ranked: Indices, goes_left: Sides) -> None:
    """Lanes reach past the end of a stretch, so the padding and every entry's side must be valid from the start."""
    width, length = order.shape
    for row in range(length):
        entry = ranked[width, row] = 2 * row + (y[row] & 1)
        goes_left[entry] = 0
    for column in range(width):
        if slots[column] < 0:
            for position in range(length):
                ranked[column, position] = ranked[width, order[column, position]]
    for column in range(width + 1):
        for lane in range(PADDING):
            ranked[column, length + lane] = ranked[width, 0]


@lean_kernel
def _row(entry: np.uint32) -> np.uint32:
    return np.uint32(entry >> 1)


@lean_kernel
def _count_classes(rows: Indices, start: int, end: int, y: Indices, totals: Ints) -> int:
    """Fill `totals`, and return the first of the largest classes."""
    for label in range(len(totals)):
        totals[label] = 0
    for position in range(np.uint64(start), np.uint64(end)):
        totals[y[_row(rows[position])]] += 1
    largest = 0
    for label in range(len(totals)):
        if totals[label] > totals[largest]:
            largest = label
    return largest


@lean_kernel
def _count_two_classes(rows: Indices, start: int, end: int, totals: Ints) -> int:
    """`_count_classes` for a table that has a screen, whose nodes are long enough for vector instructions."""
    ones = 0
    for position in range(np.uint64(start), np.uint64(end)):
        ones += rows[position] & 1
    totals[0], totals[1] = end - start - ones, ones
    return 1 if totals[1] > totals[0] else 0


@lean_kernel
def _count_lows(is_low: Sides, rows: Indices, start: int, end: int, y: Indices, lows: Counts) -> None:
    classes, binaries = lows.shape
    if binaries == 0:
        return
    for label in range(classes):
        for slot in range(binaries):
            lows[label, slot] = 0
    for position in range(np.uint64(start), np.uint64(end)):
        row = _row(rows[position])
        label = y[row]
        for slot in range(binaries):
            lows[label, slot] += is_low[row, slot]


@lean_kernel
def _record_leaf(nodes: Ints, node: np.int64, parent: int, label: int, start: int, end: int) -> None:
    nodes[node, COLUMN], nodes[node, RIGHT], nodes[node, DEPTH] = -1, -1, 0
    nodes[node, PARENT], nodes[node, LABEL] = parent, label
    nodes[node, START], nodes[node, SIZE] = start, end - start
    if parent >= 0:
        nodes[node, DEPTH] = nodes[parent, DEPTH] + 1
        # The right child is recorded after the left one, and so overwrites it here.
        nodes[parent, RIGHT] = node


@lean_kernel
def _draw_columns(
    columns: Floats,
    ranked: Indices,
    slots: Ints,
    lows: Counts,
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
        if slots[column] < 0:
            first, last = _row(ranked[column, start]), _row(ranked[column, end - 1])
            is_constant = not apart(columns[column, first], columns[column, last])
        else:
            is_constant = _all_lows(lows, slots[column]) in (0, end - start)
        if is_constant:
            pool[pick + found], pool[constants] = pool[constants], column
            constants += 1
        else:
            drawn[len(pool) - undrawn] = column
            undrawn -= 1
            pool[pick + found], pool[undrawn] = pool[undrawn], column
    return stream, constants


@lean_kernel
def apart(low: float, high: float) -> bool:
    """Whether a cut can part two values."""
    return bool(np.float32(high) > np.float32(low) + RESOLUTION)


@lean_kernel
def _all_lows(lows: Counts, slot: int) -> int:
    count = 0
    for label in range(len(lows)):
        count += lows[label, slot]
    return count


@lean_kernel
def _xorshift(state: int) -> int:
    """Marsaglia's 32-bit generator with shifts 13, 17 and 5."""
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    return state ^ ((state << 5) & 0xFFFFFFFF)


@lean_kernel
def _best_split(
    columns: Floats,
    ranked: Indices,
    slots: Ints,
    lows: Counts,
    y: Indices,
    start: int,
    end: int,
    varying: Ints,
    totals: Ints,
    left: Ints,
    screen: Screen | None,
) -> tuple[int, int, float, float]:
    """The first best column and cut, their merit and their gain. The column is -1 if no cut exists."""
    # Starting from a constant 0 would make Numba compile `_scan_classes` twice.
    size, squares = end - start, totals[0] * totals[0]
    for label in range(1, len(totals)):
        squares += totals[label] * totals[label]
    impurity = size - squares / size
    # A cut's merit is its gain less the impurity. Only if no cut beats the screen's hope must lesser ones be compared.
    best = -np.inf if screen is None else set_ceilings(screen, ranked, start, end, varying, totals[1]) - impurity
    best_column, best_cut = -1, 0
    while True:
        for column in varying:
            if screen is not None and screen.ceilings[column] < best + impurity * _NEAR:
                continue
            values, entries = columns[column], ranked[column]
            if slots[column] >= 0:
                merit, below = _only_cut(lows, slots[column], size, totals)
            elif len(totals) == 2:
                merit, below = _scan_two_classes(values, entries, start, size, totals[1], best)
            else:
                merit, below = _scan_classes(values, entries, start, size, y, totals, squares, left, best)
            if merit > best:
                best, best_column, best_cut = merit, column, start + below
        if best_column >= 0:
            return best_column, best_cut, best, best + size - squares / size
        if best == -np.inf:
            return -1, 0, 0.0, 0.0
        best = -np.inf


@lean_kernel
def _only_cut(lows: Counts, slot: int, size: int, totals: Ints) -> tuple[float, int]:
    below = left_squares = right_squares = 0
    for label in range(len(totals)):
        count = lows[label, slot]
        below += count
        left_squares += count * count
        right_squares += (totals[label] - count) * (totals[label] - count)
    return _merit(below, left_squares, size - below, right_squares), below


@lean_kernel
def _scan_classes(
    values: Floats,
    entries: Indices,
    start: int,
    size: int,
    y: Indices,
    totals: Ints,
    squares: int,
    left: Ints,
    best: float,
) -> tuple[float, int]:
    """A column's first cut with the highest merit above `best`. Sums of squared counts are kept running."""
    for label in range(len(left)):
        left[label] = 0
    cut, left_squares, right_squares = 0, 0, squares
    bar = (best + size) * _NEAR
    for below in range(1, size):
        label = y[_row(entries[np.uint64(start + below - 1)])]
        seen = left[label]
        left[label] = seen + 1
        left_squares += 2 * seen + 1
        right_squares -= 2 * (totals[label] - seen) - 1
        above = size - below
        near_best = left_squares * float(above) + right_squares * float(below) >= bar * (below * above)
        if near_best and _can_cut(values, entries, start + below):
            merit = _merit(below, left_squares, above, right_squares)
            if merit > best:
                best, cut, bar = merit, below, (merit + size) * _NEAR
    return best, cut


@lean_kernel
def _scan_two_classes(
    values: Floats, entries: Indices, start: int, size: int, all_ones: int, best: float
) -> tuple[float, int]:
    """`_scan_classes` for the commonest case, where one running count says everything."""
    cut = ones = 0
    # A cut's gain is 2 * excess**2 / (size * below * above), and its merit is that less the node's impurity.
    impurity = 2 * all_ones * (size - all_ones) / size
    bar = (best + impurity * _NEAR) * size / 2
    for below in range(1, size):
        above = size - below
        ones += entries[np.uint64(start + below - 1)] & 1
        excess = float(ones * size - all_ones * below)
        if excess * excess >= bar * (below * above) and _can_cut(values, entries, start + below):
            other_ones = all_ones - ones
            left_squares = ones * ones + (below - ones) * (below - ones)
            right_squares = other_ones * other_ones + (above - other_ones) * (above - other_ones)
            merit = _merit(below, left_squares, above, right_squares)
            if merit > best:
                best, cut, bar = merit, below, (merit + impurity * _NEAR) * size / 2
    return best, cut


@lean_kernel
def _can_cut(values: Floats, entries: Indices, cut: int) -> bool:
    return apart(values[_row(entries[np.uint64(cut - 1)])], values[_row(entries[np.uint64(cut)])])


@lean_kernel
def _merit(below: int, left_squares: int, above: int, right_squares: int) -> float:
    """Minus the children's weighted impurity. Rounding decides ties, so the order of operations is scikit-learn's."""
    return -above * (1.0 - right_squares / (above * above)) - below * (1.0 - left_squares / (below * below))


@lean_kernel
def _split_rows(
    entries: Indices,
    is_low: Sides,
    slot: int,
    start: int,
    cut: int,
    end: int,
    rows: Indices,
    goes_left: Sides,
    spare: Indices,
) -> None:
    """Put a node's stretch of `rows` in the order of its split's column, and note each row's side."""
    if slot < 0:
        for position in range(np.uint64(start), np.uint64(end)):
            entry = rows[position] = entries[position]
            goes_left[entry] = position < np.uint64(cut)
    else:
        for position in range(np.uint64(start), np.uint64(end)):
            goes_left[rows[position]] = is_low[_row(rows[position]), slot]
        partition(rows, start, cut, end, goes_left, spare)
