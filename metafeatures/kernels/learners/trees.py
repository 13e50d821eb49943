"""Trees on binned inputs, for classes, numbers and gradients alike.

Each row adds its `amount` to one output, its `slot`. A split maximises the sum of squared totals over the weight.
That is Gini's criterion when the slot is the class, and least squares when the amount is a number.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

from metafeatures.arrays import Floats, Ints
from metafeatures.jit import kernel, lean_kernel

Bins = NDArray[np.uint8]

# The bins that a node's rows fall in are the bits of one word.
BINS = 64
LEAF = -1
_LEAST_GAIN = 1e-9
_lowest_bit: Any = numbers.trailing_zeros


class Growth(NamedTuple):
    """How a tree is grown.

    A split is the best of `tried` inputs that vary, and must gain `significance` times the variance of its node.
    `penalty` shrinks the leaves.
    """

    outputs: int
    tried: int
    depth: int = 64
    least_weight: float = 1.0
    penalty: float = 0.0
    significance: float = 0.0


class Tree(NamedTuple):
    """Bins up to a node's cut go to its child, and others to the node after that. `means` is (nodes, outputs)."""

    splits: Ints
    cuts: Ints
    children: Ints
    means: Floats


def binned(inputs: Floats) -> tuple[Bins, Floats]:
    """Bins of about equal frequency for (inputs, rows), and the threshold above each, (inputs, `BINS`)."""
    return _bin(inputs, inputs.argsort())


@kernel
def _bin(inputs: Floats, order: Ints) -> tuple[Bins, Floats]:
    bins, thresholds = np.zeros(inputs.shape, np.uint8), np.zeros((len(inputs), BINS))
    rows = inputs.shape[1]
    for index in range(len(inputs)):
        values, ranked = inputs[index], order[index]
        steps_left, number, start = 0, 0, 0
        for place in range(1, rows):
            steps_left += values[ranked[place]] > values[ranked[place - 1]]
        for place in range(1, rows):
            below, value = values[ranked[place - 1]], values[ranked[place]]
            if value > below:
                bins_left = BINS - 1 - number
                if bins_left > 0 and (steps_left <= bins_left or (place - start) * bins_left >= rows - place):
                    thresholds[index, number], number, start = below / 2 + value / 2, number + 1, place
                steps_left -= 1
            bins[index, ranked[place]] = number
    return bins, thresholds


@kernel
def grow(bins: Bins, slots: Ints, amounts: Floats, weights: Floats, growth: Growth, seed: int) -> Tree:
    """A tree of the rows that have weight."""
    rows = np.flatnonzero(weights)
    most = 2 * len(rows) + 1
    splits, cuts, children = np.full(most, LEAF), np.zeros(most, np.int64), np.zeros(most, np.int64)
    spans, means = np.zeros((most, 3), np.int64), np.zeros((most, growth.outputs))
    histogram, sums = np.zeros((BINS, growth.outputs + 1)), np.zeros((2, growth.outputs + 1))
    inputs, state = np.arange(len(bins)), np.full(1, seed)
    spans[0, 1], node, count = len(rows), 0, 1
    while node < count:
        start, end, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        here = rows[start:end]
        purity, variance = _total(here, slots, amounts, weights, growth.penalty, sums[0])
        for output in range(growth.outputs):
            means[node, output] = sums[0, output] / (sums[0, -1] + growth.penalty)
        if variance > _LEAST_GAIN and depth < growth.depth and sums[0, -1] >= 2 * growth.least_weight:
            bar = purity + growth.significance * variance + _LEAST_GAIN
            split, cut = _best_split(bins, here, slots, amounts, weights, growth, bar, histogram, sums, inputs, state)
            if split != LEAF:
                middle = start + partition(here, bins[split], cut)
                splits[node], cuts[node], children[node] = split, cut, count
                spans[count, 0], spans[count, 1], spans[count, 2] = start, middle, depth + 1
                spans[count + 1, 0], spans[count + 1, 1], spans[count + 1, 2] = middle, end, depth + 1
                count += 2
        node += 1
    return Tree(splits[:count], cuts[:count], children[:count], means[:count])


@kernel
def leaves_of(tree: Tree, bins: Bins, rows: Ints) -> Ints:
    """The node in which each of the `rows` ends."""
    leaves = np.zeros(len(rows), np.int64)
    for index in range(len(rows)):
        node = 0
        while tree.splits[node] != LEAF:
            node = tree.children[node] + (bins[tree.splits[node], rows[index]] > tree.cuts[node])
        leaves[index] = node
    return leaves


@kernel
def out_of_bag_sums(bins: Bins, slots: Ints, amounts: Floats, samples: Floats, growth: Growth) -> Floats:
    """Grow a tree for each sample of weights, and sum each row's leaves in those where it has none, (rows, outputs)."""
    sums = np.zeros((len(slots), growth.outputs))
    for seed in range(len(samples)):
        tree = grow(bins, slots, amounts * samples[seed], samples[seed], growth, seed)
        unseen = np.flatnonzero(samples[seed] == 0)
        for index, leaf in enumerate(leaves_of(tree, bins, unseen)):
            for output in range(growth.outputs):
                sums[unseen[index], output] += tree.means[leaf, output]
    return sums


@lean_kernel
def _total(
    rows: Ints, slots: Ints, amounts: Floats, weights: Floats, penalty: float, totals: Floats
) -> tuple[float, float]:
    """Fill in each output's total and then the weight. Returns the purity and the variance."""
    for output in range(len(totals)):
        totals[output] = 0
    squares = purity = 0.0
    for row in rows:
        totals[slots[row]] += amounts[row]
        totals[-1] += weights[row]
        squares += amounts[row] ** 2 / weights[row]
    for output in range(len(totals) - 1):
        purity += totals[output] ** 2 / (totals[-1] + penalty)
    return purity, (squares - purity) / totals[-1]


@lean_kernel
def _best_split(
    bins: Bins,
    rows: Ints,
    slots: Ints,
    amounts: Floats,
    weights: Floats,
    growth: Growth,
    bar: float,
    histogram: Floats,
    sums: Floats,
    inputs: Ints,
    state: Ints,
) -> tuple[int, int]:
    """The purest split above the `bar`. Inputs are tried in random order, which also breaks ties."""
    best, best_input, best_cut, tried = bar, LEAF, 0, 0
    for place in range(len(inputs)):
        other = place + _random_below(len(inputs) - place, state)
        inputs[place], inputs[other] = inputs[other], inputs[place]
        if not _varies(bins[inputs[place]], rows):
            continue
        filled = _fill(bins[inputs[place]], rows, slots, amounts, weights, histogram)
        purity, cut = _best_cut(filled, histogram, sums[0], sums[1], growth)
        if purity > best:
            best, best_input, best_cut = purity + _LEAST_GAIN, inputs[place], cut
        tried += 1
        if tried >= growth.tried and best_input != LEAF:
            break
    return best_input, best_cut


@lean_kernel
def _varies(bins: Bins, rows: Ints) -> bool:
    """Deep in a tree most indicators are constant, and this is much quicker than a histogram."""
    first, index = bins[np.uint64(rows[0])], 1
    while index < len(rows) and bins[np.uint64(rows[index])] == first:
        index += 1
    return index < len(rows)


@lean_kernel
def _fill(bins: Bins, rows: Ints, slots: Ints, amounts: Floats, weights: Floats, histogram: Floats) -> np.uint64:
    """Add the rows to the histogram, and return the set of their bins."""
    filled, last = np.uint64(0), np.uint64(histogram.shape[1] - 1)
    for index in range(len(rows)):
        row = np.uint64(rows[index])
        number = np.uint64(bins[row])
        histogram[number, np.uint64(slots[row])] += amounts[row]
        histogram[number, last] += weights[row]
        filled |= np.uint64(1) << number
    return filled


@lean_kernel
def _best_cut(filled: np.uint64, histogram: Floats, totals: Floats, left: Floats, growth: Growth) -> tuple[float, int]:
    """The highest purity and its cut. The histogram is left empty."""
    best, best_cut, left_weight = 0.0, 0, 0.0
    for output in range(growth.outputs):
        left[output] = 0
    while filled:
        number = _lowest_bit(filled)
        filled &= filled - np.uint64(1)
        left_squares = right_squares = 0.0
        for output in range(growth.outputs):
            left[output] += histogram[number, output]
            histogram[number, output] = 0
            left_squares += left[output] ** 2
            right_squares += (totals[output] - left[output]) ** 2
        left_weight += histogram[number, growth.outputs]
        histogram[number, growth.outputs] = 0
        right_weight = totals[growth.outputs] - left_weight
        if filled and min(left_weight, right_weight) >= growth.least_weight:
            purity = left_squares / (left_weight + growth.penalty) + right_squares / (right_weight + growth.penalty)
            if purity > best:
                best, best_cut = purity, int(np.int64(number + _lowest_bit(filled) - np.uint64(1))) // 2
    return best, best_cut


@lean_kernel
def partition(rows: Ints, values: Bins | Floats, cut: float) -> int:
    """Move the rows up to the cut to the front, and count them."""
    count = 0
    for index in range(len(rows)):
        row = rows[index]
        rows[index], rows[count] = rows[count], row
        count += values[row] <= cut
    return count


@lean_kernel
def _random_below(count: int, state: Ints) -> int:
    """A linear congruential generator, whose stream no library's version can change."""
    state[0] = (state[0] * 1103515245 + 12345) & 0x7FFFFFFF
    return (state[0] * count) >> 31
