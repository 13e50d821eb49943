"""The nearest neighbour that scikit-learn's k-d tree finds, ties and all.

Of equally near rows, the first that the search meets wins. On coarse columns that choice decides the accuracy,
so the tree has the same boxes, and the same order of rows within them.
"""

from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Floats, Ints
from metafeatures.jit import kernel, lean_kernel, subkernel, summing_kernel

_LEAF_SIZE = 30
# A sum in another order is off by less than this factor.
_ROUNDING = 1 + 1e-12


class _Boxes(NamedTuple):
    """Box k holds ``rows[start[k] : end[k]]``, between its corners, and divides into boxes 2k + 1 and 2k + 2."""

    rows: Ints
    start: Ints
    end: Ints
    lowest: Floats
    highest: Floats


@kernel
def nearest_rows(points: Floats, training: Ints, queries: Ints) -> Ints:
    """For each of the rows `queries`, the nearest of the rows `training`. `points` is (rows, columns)."""
    boxes, nearest = _divide(points, training.copy()), np.empty_like(queries)
    waiting, gaps = np.empty(64, np.int64), np.empty(64)
    for place in range(len(queries)):
        nearest[place] = _nearest(points, boxes, points[queries[place]], waiting, gaps)
    return nearest


@subkernel
def _divide(points: Floats, rows: Ints) -> _Boxes:
    """Halve each box along its longest side."""
    count, width = 2 ** int(np.log2(max(1.0, (len(rows) - 1) / _LEAF_SIZE)) + 1) - 1, points.shape[1]
    start, end = np.empty(count, np.int64), np.empty(count, np.int64)
    lowest, highest, keys = np.empty((count, width)), np.empty((count, width)), np.empty(len(rows))
    start[0], end[0] = 0, len(rows)
    for box in range(count):
        inside = rows[start[box] : end[box]]
        side = _enclose(points, inside, lowest[box], highest[box])
        if 2 * box + 1 < count:
            for place in range(len(inside)):
                keys[place] = points[inside[place], side]
            _select(keys, inside, len(inside) // 2)
            start[2 * box + 1], end[2 * box + 2] = start[box], end[box]
            end[2 * box + 1] = start[2 * box + 2] = start[box] + len(inside) // 2
    return _Boxes(rows, start, end, lowest, highest)


@lean_kernel
def _enclose(points: Floats, rows: Ints, lowest: Floats, highest: Floats) -> int:
    """Fill in the corners of the rows' box, and return its longest side."""
    for column in range(len(lowest)):
        lowest[column], highest[column] = np.inf, -np.inf
    for row in rows:
        point = points[row]
        for column in range(len(point)):
            value = point[column]
            lowest[column] = value if value < lowest[column] else lowest[column]
            highest[column] = value if value > highest[column] else highest[column]
    side = 0
    for column in range(len(lowest)):
        side = column if highest[column] - lowest[column] > highest[side] - lowest[side] else side
    return side


@lean_kernel
def _select(keys: Floats, rows: Ints, rank: int) -> None:
    """Musser's introselect, which leaves the rows as C++'s ``nth_element`` does on Linux."""
    first, last, patience = 0, len(rows), 2 * int(np.log2(len(rows)))
    while last - first > 3:
        if patience == 0:
            _select_by_heap(keys[first:last], rows[first:last], rank - first)
            return
        _swap(keys, rows, first, _median(keys, rows, first + 1, (first + last) // 2, last - 1))
        cut, patience = _partition(keys, rows, first, last), patience - 1
        first, last = (cut, last) if cut <= rank else (first, cut)
    for place in (first, first + 1, first):
        if place + 1 < last and _precedes(keys, rows, place + 1, place):
            _swap(keys, rows, place, place + 1)


@lean_kernel
def _select_by_heap(keys: Floats, rows: Ints, rank: int) -> None:
    for node in range((rank - 1) // 2, -1, -1):
        _sift(keys, rows, node, rank + 1)
    for place in range(rank + 1, len(rows)):
        if _precedes(keys, rows, place, 0):
            _swap(keys, rows, 0, place)
            _sift(keys, rows, 0, rank + 1)
    _swap(keys, rows, 0, rank)


@lean_kernel
def _sift(keys: Floats, rows: Ints, node: int, size: int) -> None:
    while 2 * node + 1 < size:
        child = 2 * node + 1
        if child + 1 < size and _precedes(keys, rows, child, child + 1):
            child += 1
        if _precedes(keys, rows, child, node):
            return
        _swap(keys, rows, node, child)
        node = child


@lean_kernel
def _median(keys: Floats, rows: Ints, one: int, two: int, three: int) -> int:
    rises = _precedes(keys, rows, one, two)
    if rises == _precedes(keys, rows, two, three):
        return two
    return three if rises == _precedes(keys, rows, one, three) else one


@lean_kernel
def _partition(keys: Floats, rows: Ints, pivot: int, last: int) -> int:
    """Divide the entries after `pivot` by it, and return where the larger ones start."""
    low, high = pivot + 1, last - 1
    while True:
        while _precedes(keys, rows, low, pivot):
            low += 1
        while _precedes(keys, rows, pivot, high):
            high -= 1
        if low >= high:
            return low
        _swap(keys, rows, low, high)
        low, high = low + 1, high - 1


@lean_kernel
def _precedes(keys: Floats, rows: Ints, one: int, other: int) -> bool:
    here, there = np.uint64(one), np.uint64(other)
    return bool((keys[here] < keys[there]) | ((keys[here] == keys[there]) & (rows[here] < rows[there])))


@lean_kernel
def _swap(keys: Floats, rows: Ints, one: int, other: int) -> None:
    keys[one], keys[other], rows[one], rows[other] = keys[other], keys[one], rows[other], rows[one]


@lean_kernel
def _nearest(points: Floats, boxes: _Boxes, point: Floats, waiting: Ints, gaps: Floats) -> int:
    """Search depth first, the nearer box first. `waiting` is the stack of boxes, and `gaps` their distances."""
    best, nearest, pending = np.inf, boxes.rows[0], 1
    waiting[0], gaps[0] = 0, 0.0
    while pending > 0:
        pending -= 1
        box = waiting[pending]
        if gaps[pending] >= best:
            continue
        if 2 * box + 1 < len(boxes.start):
            left, right = _gap(boxes, 2 * box + 1, point), _gap(boxes, 2 * box + 2, point)
            waiting[pending], waiting[pending + 1] = 2 * box + 1 + (left <= right), 2 * box + 1 + (left > right)
            gaps[pending], gaps[pending + 1] = max(left, right), min(left, right)
            pending += 2
            continue
        for row in boxes.rows[boxes.start[box] : boxes.end[box]]:
            if _rough_distance(points, row, point) < best * _ROUNDING:
                distance = _distance(points, row, point)
                if distance < best:
                    best, nearest = distance, row
    return nearest


@lean_kernel
def _gap(boxes: _Boxes, box: int, point: Floats) -> float:
    total = 0.0
    for column in range(len(point)):
        total += max(boxes.lowest[box, column] - point[column], point[column] - boxes.highest[box, column], 0.0) ** 2
    return total


@lean_kernel
def _distance(points: Floats, row: int, point: Floats) -> float:
    """The squared distance, summed in scikit-learn's order."""
    total = 0.0
    for column in range(len(point)):
        total += (point[column] - points[row, column]) ** 2
    return total


@summing_kernel
def _rough_distance(points: Floats, row: int, point: Floats) -> float:
    total = 0.0
    for column in range(len(point)):
        difference = point[column] - points[row, column]
        total += difference * difference
    return total
