"""Growing a C4.5 tree on numeric columns (Quinlan 1993, with the MDL correction of Quinlan 1996).

At a node each column offers its cut with the highest information gain, less log2 of the number
of cuts that it had to choose from. Among the offers with at least the average gain, the highest
gain ratio wins. Gains are totals over rows, in bits, from the table ``n_log_n[n] = n * log2(n)``.

A node owns one stretch of each column's order, and a split divides those stretches stably, so nothing
is sorted again. A node that an earlier tree also had takes the unchanged columns' offers from it.
"""

import math
from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Flags, Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel, subkernel

MIN_LEAF = 2
# Each side of a cut needs a tenth of the node's rows per class, but never more than this.
_LARGEST_MIN_SIDE = 25
# A cut goes only between values further apart than this many sd.
_RESOLUTION = 1e-5
# Gains a row, gain ratios and z-scores this close are equal, and the first of equals wins.
_EQUAL = 1e-6
# An offer may fall this far short of the average gain a row.
_AVERAGE_SLACK = 1e-3

_COLUMN, _RIGHT, _START, _SIZE = range(4)
_GAIN, _RATIO, _LIMIT = range(3)


class Grown(NamedTuple):
    """An unpruned tree in preorder, so that node k's left child is k + 1.

    `nodes` is (nodes, 4): the column (-1 at a leaf), the right child, and the start and size of
    the node's stretch of `rows`. Values up to `threshold` go left. `offers` is (nodes, columns, 3):
    the gain a row (0 for no offer), the gain ratio, and the middle of the gap that would be cut.
    """

    nodes: Ints
    threshold: Floats
    rows: Indices
    offers: Floats


NOTHING_GROWN = Grown(np.empty((0, 4), np.int64), np.empty(0), np.empty(0, np.uint32), np.empty((0, 0, 3)))


def grow(
    columns: Floats,
    order: Indices,
    sd: Floats,
    y: Indices,
    classes: int,
    n_log_n: Floats,
    earlier: Grown,
    changed: Ints,
    relabelled: Flags,
) -> Grown:
    """The tree of a table that differs from `earlier`'s in the `changed` columns and `relabelled` rows."""
    width, rows = columns.shape
    nodes, threshold, offers = np.empty((rows, 4), np.int64), np.zeros(rows), np.empty((rows, width, 3))
    members = np.arange(rows, dtype=np.uint32)
    count = _grow(
        columns, order, sd, y, classes, n_log_n,
        earlier.nodes, earlier.rows, earlier.offers, changed, relabelled,
        nodes, threshold, members, offers, order.copy(), np.arange(width),
    )  # fmt: skip
    return Grown(nodes[:count], threshold[:count], members, offers[:count])


@kernel
def _grow(
    columns: Floats,
    order: Indices,
    sd: Floats,
    y: Indices,
    classes: int,
    n_log_n: Floats,
    earlier_nodes: Ints,
    earlier_rows: Indices,
    earlier_offers: Floats,
    changed: Ints,
    relabelled: Flags,
    nodes: Ints,
    threshold: Floats,
    rows: Indices,
    offers: Floats,
    stretches: Indices,
    every_column: Ints,
) -> int:
    """Grow depth first, and return the number of nodes.

    A node's twin is the earlier node with the same rows, or -1. Below a node that reuses its
    twin's offers only the changed columns' stretches are divided, so they are not `complete`.
    """
    totals, left = np.empty(classes, np.int64), np.empty(classes, np.int64)
    marked, spare = np.empty(len(y), np.bool_), np.empty(len(y) + 1, np.uint32)
    waiting = np.empty((len(y) + 1, 5), np.int64)
    waiting[0, 0], waiting[0, 1], waiting[0, 2] = -1, 0, len(y)
    waiting[0, 3], waiting[0, 4] = min(len(earlier_nodes) - 1, 0), 1
    pending, count = 1, 0
    while pending > 0:
        pending -= 1
        parent, start, end = waiting[pending, 0], waiting[pending, 1], waiting[pending, 2]
        twin, complete = waiting[pending, 3], waiting[pending, 4]
        node, count = count, count + 1
        nodes[node, _COLUMN], nodes[node, _RIGHT] = -1, -1
        nodes[node, _START], nodes[node, _SIZE] = start, end - start
        if parent >= 0:
            # The right child comes after the left one, and so overwrites it here.
            nodes[parent, _RIGHT] = node
        mixed, same_labels = _count_classes(rows, start, end, y, relabelled, totals)
        if not mixed or end - start < 2 * MIN_LEAF:
            continue

        if twin >= 0 and same_labels:
            _copy_offers(earlier_offers, twin, offers, node)
            live, complete = changed, 0
        else:
            if not complete:
                _complete_stretches(order, rows, start, end, stretches, marked, spare)
            live, complete = every_column, 1
        _make_offers(columns, stretches, sd, y, start, end, live, totals, left, n_log_n, offers[node])
        column = _choose(offers[node])
        if column < 0:
            continue

        nodes[node, _COLUMN] = column
        threshold[node] = _highest_up_to(columns[column], order[column], offers[node, column, _LIMIT])
        cut = _divide(columns[column], threshold[node], rows, stretches, live, start, end, marked, spare)
        left_twin, right_twin = _child_twins(earlier_nodes, earlier_rows, twin, cut - start, marked)
        _wait(waiting, pending, node, cut, end, right_twin, complete)
        _wait(waiting, pending + 1, node, start, cut, left_twin, complete)
        pending += 2
    return count


@lean_kernel
def _wait(waiting: Ints, place: int, parent: int, start: int, end: int, twin: int, complete: int) -> None:
    waiting[place, 0], waiting[place, 1], waiting[place, 2] = parent, start, end
    waiting[place, 3], waiting[place, 4] = twin, complete


@subkernel
def _count_classes(
    rows: Indices, start: int, end: int, y: Indices, relabelled: Flags, totals: Ints
) -> tuple[bool, bool]:
    """Fill `totals`. Says whether the node has several classes, and whether its rows kept their labels."""
    totals[:] = 0
    touched = False
    for position in range(start, end):
        totals[y[rows[position]]] += 1
        touched |= relabelled[rows[position]]
    return totals[y[rows[start]]] < end - start, not touched


@lean_kernel
def _copy_offers(source: Floats, twin: int, offers: Floats, node: int) -> None:
    for column in range(offers.shape[1]):
        for field in range(3):
            offers[node, column, field] = source[twin, column, field]


@subkernel
def _complete_stretches(
    order: Indices, rows: Indices, start: int, end: int, stretches: Indices, inside: Flags, spare: Indices
) -> None:
    """Pick the node's rows out of every column's full order."""
    inside[:] = False
    for position in range(start, end):
        inside[rows[position]] = True
    for column in range(len(order)):
        kept = np.uint64(0)
        for position in range(len(rows)):
            row = spare[kept] = order[column, position]
            kept += np.uint64(inside[row])
        for offset in range(kept):
            stretches[column, np.uint64(start) + np.uint64(offset)] = spare[offset]


@lean_kernel
def _make_offers(
    columns: Floats,
    stretches: Indices,
    sd: Floats,
    y: Indices,
    start: int,
    end: int,
    live: Ints,
    totals: Ints,
    left: Ints,
    n_log_n: Floats,
    offers: Floats,
) -> None:
    size = end - start
    side = min(max(math.ceil(0.1 * size / len(totals) - _EQUAL), MIN_LEAF), _LARGEST_MIN_SIDE)
    entropy = n_log_n[size]
    for total in totals:
        entropy -= n_log_n[total]
    for column in live:
        values, rows, gap = columns[column], stretches[column, start:end], _RESOLUTION * sd[column]
        offers[column, _GAIN] = 0.0
        if values[rows[size - side]] - values[rows[side - 1]] <= gap:
            continue
        if len(totals) == 2:
            least, below, cuts = _scan_two_classes(values, rows, y, side, gap, totals[1], entropy, n_log_n)
        else:
            least, below, cuts = _scan_classes(values, rows, y, side, gap, totals, left, entropy, n_log_n)
        # n_log_n[cuts] / cuts is log2(cuts).
        gain = (entropy - least - n_log_n[cuts] / cuts) / size
        if below > 0 and gain >= _EQUAL:
            low, high = values[rows[below - 1]], values[rows[below]]
            limit = low / 2 + high / 2 + _EQUAL * sd[column]
            offers[column, _GAIN], offers[column, _LIMIT] = gain, limit if low <= limit < high else low
            offers[column, _RATIO] = gain * size / (n_log_n[size] - n_log_n[below] - n_log_n[size - below])


@subkernel
def _scan_classes(
    values: Floats,
    rows: Indices,
    y: Indices,
    side: int,
    gap: float,
    totals: Ints,
    left: Ints,
    entropy: float,
    n_log_n: Floats,
) -> tuple[float, int, int]:
    """The least entropy that a cut leaves, the rows below it (0 if none gains), and the number of cuts."""
    left[:] = 0
    size, margin = len(rows), _EQUAL * len(rows)
    least, best, cuts, by_class = entropy, 0, 0, n_log_n[size] - entropy
    for below in range(1, size - side + 1):
        label = y[rows[below - 1]]
        before, after = left[label], totals[label] - left[label]
        by_class += n_log_n[before + 1] - n_log_n[before] + n_log_n[after - 1] - n_log_n[after]
        left[label] += 1
        if below >= side and values[rows[below]] - values[rows[below - 1]] > gap:
            cuts += 1
            left_over = n_log_n[below] + n_log_n[size - below] - by_class
            if left_over < least - margin:
                least, best = left_over, below
    return least, best, cuts


@lean_kernel
def _scan_two_classes(
    values: Floats,
    rows: Indices,
    y: Indices,
    side: int,
    gap: float,
    all_ones: int,
    entropy: float,
    n_log_n: Floats,
) -> tuple[float, int, int]:
    """`_scan_classes` for the commonest case, where one running count says everything."""
    size, margin = np.uint64(len(rows)), _EQUAL * len(rows)
    least, bar, best, cuts, ones = entropy, entropy - margin, 0, 0, np.uint64(0)
    for position in range(side):
        ones += y[rows[position]]
    low = values[rows[side - 1]]
    for position in range(side, len(rows) - side + 1):
        # Unsigned indices spare Numba a check for negative ones.
        below = np.uint64(position)
        row = rows[below]
        if values[row] - low > gap:
            cuts += 1
            above, other_ones = size - below, np.uint64(all_ones) - ones
            left_over = (n_log_n[below] - n_log_n[ones] - n_log_n[below - ones]) + (
                n_log_n[above] - n_log_n[other_ones] - n_log_n[above - other_ones]
            )
            if left_over < bar:
                least, bar, best = left_over, left_over - margin, position
        low = values[row]
        ones += y[row]
    return least, best, cuts


@lean_kernel
def _choose(offers: Floats) -> int:
    """The first column with the highest gain ratio among those of at least average gain, or -1."""
    total, made = 0.0, 0
    for column in range(len(offers)):
        total += offers[column, _GAIN]
        made += offers[column, _GAIN] > 0
    enough = max(total / max(made, 1) - _AVERAGE_SLACK, _EQUAL)
    highest, best = 0.0, -1
    for column in range(len(offers)):
        if offers[column, _GAIN] >= enough and offers[column, _RATIO] > highest + _EQUAL:
            highest, best = offers[column, _RATIO], column
    return best


@lean_kernel
def _highest_up_to(values: Floats, order: Indices, limit: float) -> float:
    """C4.5's thresholds are values of the whole table, which matters when pruning moves rows."""
    low, high = 0, len(order)
    while high - low > 1:
        middle = (low + high) // 2
        if values[order[middle]] <= limit:
            low = middle
        else:
            high = middle
    # Adding 0 turns -0.0 into 0.0, so the result does not depend on how the two were sorted.
    return values[order[low]] + 0.0


@lean_kernel
def _divide(
    values: Floats,
    threshold: float,
    rows: Indices,
    stretches: Indices,
    live: Ints,
    start: int,
    end: int,
    goes_left: Flags,
    spare: Indices,
) -> int:
    """Put the left child's rows first in `rows` and in the live stretches. Returns where they end."""
    for position in range(start, end):
        goes_left[rows[position]] = values[rows[position]] <= threshold
    for column in live:
        _left_first(stretches[column, start:end], goes_left, spare)
    return start + _left_first(rows[start:end], goes_left, spare)


@lean_kernel
def _left_first(rows: Indices, goes_left: Flags, spare: Indices) -> int:
    # Writing each row to both sides, to keep it on one, avoids a branch that cannot be predicted.
    kept, moved = np.uint64(0), np.uint64(0)
    for position in range(len(rows)):
        row = rows[position]
        step = np.uint64(goes_left[row])
        rows[kept] = spare[moved] = row
        kept += step
        moved += np.uint64(1) - step
    for offset in range(moved):
        rows[kept + np.uint64(offset)] = spare[offset]
    return int(np.int64(kept))


@lean_kernel
def _child_twins(nodes: Ints, rows: Indices, twin: int, left_size: int, goes_left: Flags) -> tuple[int, int]:
    """The twin's children, if it divided the same rows in the same way."""
    if twin < 0 or nodes[twin, _COLUMN] < 0 or nodes[twin + 1, _SIZE] != left_size:
        return -1, -1
    for position in range(nodes[twin, _START], nodes[twin, _START] + left_size):
        if not goes_left[rows[position]]:
            return -1, -1
    return twin + 1, nodes[twin, _RIGHT]
