"""Extremely randomised trees. Held-out rows go down a tree as it grows, so none is stored."""

import numpy as np

from metafeatures.arrays import Flags, Floats, Ints
from metafeatures.jit import kernel, lean_kernel
from metafeatures.kernels.learners.trees import partition

_LEAST_LEAF_ROWS = 2


@kernel
def held_out_sums(inputs: Floats, slots: Ints, amounts: Floats, samples: Flags, outputs: int, tried: int) -> Floats:
    """Grow a tree on each sample of rows, and sum each row's leaves in the other trees, (outputs, rows).

    A row adds its amount to one output, its slot. A split is the best of `tried` random cuts.
    """
    sums, totals, left = np.zeros((outputs, len(slots))), np.empty(outputs), np.empty(outputs)
    spans, order, state = np.empty((len(slots) + 1, 4), np.int64), np.arange(len(inputs)), np.ones(1, np.int64)
    for sample in samples:
        seen, unseen = np.flatnonzero(sample), np.flatnonzero(~sample)
        spans[0], waiting = (0, len(seen), 0, len(unseen)), 1
        while waiting:
            waiting -= 1
            start, end, first, last = spans[waiting, 0], spans[waiting, 1], spans[waiting, 2], spans[waiting, 3]
            rows, guests = seen[start:end], unseen[first:last]
            column, cut = -1, 0.0
            if _total(rows, slots, amounts, totals) and len(rows) >= 2 * _LEAST_LEAF_ROWS and len(guests):
                column, cut = _best_cut(inputs, rows, slots, amounts, tried, totals, left, order, state)
            if column < 0:
                _add_leaf(sums, guests, totals, len(rows))
                continue
            middle = start + partition(rows, inputs[column], cut)
            between = first + partition(guests, inputs[column], cut)
            spans[waiting], spans[waiting + 1] = (start, middle, first, between), (middle, end, between, last)
            waiting += 2
    return sums


@lean_kernel
def _total(rows: Ints, slots: Ints, amounts: Floats, totals: Floats) -> bool:
    """Fill in each output's total, and tell whether the rows' labels differ."""
    differ = False
    for output in range(len(totals)):
        totals[output] = 0
    for row in rows:
        totals[slots[row]] += amounts[row]
        differ |= (slots[row] != slots[rows[0]]) | (amounts[row] != amounts[rows[0]])
    return differ


@lean_kernel
def _add_leaf(sums: Floats, guests: Ints, totals: Floats, size: int) -> None:
    for row in guests:
        for output in range(len(totals)):
            sums[output, row] += totals[output] / max(size, 1)


@lean_kernel
def _best_cut(
    inputs: Floats,
    rows: Ints,
    slots: Ints,
    amounts: Floats,
    tried: int,
    totals: Floats,
    left: Floats,
    order: Ints,
    state: Ints,
) -> tuple[int, float]:
    """The column is -1 if no cut leaves enough rows on both sides."""
    best, best_column, best_cut = 0.0, -1, 0.0
    for place in range(tried):
        other = place + int(_uniform(state) * (len(order) - place))
        order[place], order[other] = order[other], order[place]
        values = inputs[order[place]]
        low, high = _extremes(values, rows)
        if low < high:
            cut = low + _uniform(state) * (high - low)
            purity = _purity(values, cut, rows, slots, amounts, totals, left)
            if purity > best:
                best, best_column, best_cut = purity, order[place], cut
    return best_column, best_cut


@lean_kernel
def _extremes(values: Floats, rows: Ints) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for index in range(len(rows)):
        value = values[np.uint64(rows[index])]
        low, high = min(low, value), max(high, value)
    return low, high


@lean_kernel
def _purity(
    values: Floats, cut: float, rows: Ints, slots: Ints, amounts: Floats, totals: Floats, left: Floats
) -> float:
    count, purity = 0, 0.0
    for output in range(len(left)):
        left[output] = 0
    for index in range(len(rows)):
        row = np.uint64(rows[index])
        goes_left = values[row] <= cut
        left[np.uint64(slots[row])] += amounts[row] * goes_left
        count += goes_left
    if min(count, len(rows) - count) < _LEAST_LEAF_ROWS:
        return 0.0
    for output in range(len(left)):
        purity += left[output] ** 2 / count + (totals[output] - left[output]) ** 2 / (len(rows) - count)
    return purity


@lean_kernel
def _uniform(state: Ints) -> float:
    state[0] = (state[0] * 48271) % 2147483647
    return state[0] / 2147483647
