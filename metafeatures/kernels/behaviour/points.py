"""The table as the landmarkers see it: its distinct rows, each with the classes of all its copies.

A landmarker leaves out a whole point, so a row is never predicted from a copy of itself.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Floats, Indices, Ints, Singles
from metafeatures.jit import kernel, lean_kernel, subkernel

Bins = NDArray[np.uint8]

MOST_POINTS = 1000
BINS = 32
# A sample keeps this many points of a rare class, if there are that many.
_LEAST_OF_A_CLASS = 20
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Points(NamedTuple):
    """Distinct rows, in the order in which they first appear.

    Attributes
    ----------
    rows : ndarray, (points,)
        Each point's first row.
    mass : ndarray, (classes, points)
        The rows of each class at each point, scaled so that the mean point weighs 1.
    weight : ndarray, (points,)
        The sum of `mass` over the classes.
    scores, ranks : ndarray, (columns, points)
        The values, and their ranks, each with mean 0 and sd 1 over the table's rows.
    bins : ndarray, (columns, points)
        Equal-frequency bins, numbered without gaps. Equal values share one.
    """

    rows: Ints
    mass: Floats
    weight: Floats
    scores: Singles
    ranks: Singles
    bins: Bins


def points_of(columns: Floats, unit: Floats, order: Indices, y: Indices, classes: int) -> Points:
    """All distinct rows of a table, or a fixed sample of a large one's."""
    rows, mass = _distinct_rows(columns, y, classes)
    if len(rows) > MOST_POINTS:
        chosen = _sample((mass / mass.sum(axis=1, keepdims=True)).argmax(axis=0))
        rows, mass = rows[chosen], mass.take(chosen, axis=1)
    weight = mass.sum(axis=0)
    mean = weight.sum() / len(rows)
    return Points(rows, mass / mean, weight / mean, *_coordinates(columns, unit, order, rows))


@lru_cache(maxsize=16)
def shuffled(count: int) -> Ints:
    """A fixed order of `count` things, in which one more at the end leaves the others in their order."""
    # The legacy generator's stream is the one that NumPy promises never to change.
    order = np.random.RandomState(0).random_sample(count).argsort()
    order.setflags(write=False)
    return order


def _sample(labels: Ints) -> Ints:
    """`MOST_POINTS` points: a few of every class, and the rest at random."""
    order = shuffled(len(labels))
    by_class, sizes = labels[order].argsort(kind="stable"), np.bincount(labels)
    place_in_class = np.empty(len(labels), np.int64)
    place_in_class[by_class] = np.arange(len(labels)) - np.repeat(sizes.cumsum() - sizes, sizes)
    least = min(_LEAST_OF_A_CLASS, max(MOST_POINTS // len(sizes), 1))
    return np.sort(order[(place_in_class >= least).argsort(kind="stable")[:MOST_POINTS]])


@kernel
def _distinct_rows(columns: Floats, y: Indices, classes: int) -> tuple[Ints, Floats]:
    """The first row of each point, and its count of each class."""
    prints, slots = _fingerprints(columns), np.zeros(4 * len(y), np.int64)
    firsts, point_of, count = np.zeros(len(y), np.int64), np.zeros(len(y), np.int64), 0
    for row in range(len(y)):
        slot = np.int64(((prints[row] >> np.uint64(32)) * np.uint64(len(slots))) >> np.uint64(32))
        # A slot holds a point's number plus one, or 0 while it is free.
        while slots[slot] and prints[firsts[slots[slot] - 1]] != prints[row]:
            slot = (slot + 1) % len(slots)
        if slots[slot] == 0:
            firsts[count], slots[slot], count = row, count + 1, count + 1
        point_of[row] = slots[slot] - 1
    mass = np.zeros((classes, count))
    for row in range(len(y)):
        mass[y[row], point_of[row]] += 1
    return firsts[:count], mass


@subkernel
def _fingerprints(columns: Floats) -> NDArray[np.uint64]:
    """64 bits for each row, which are equal for equal rows and all but never for others."""
    prints = np.zeros(columns.shape[1], np.uint64)
    for column in range(len(columns)):
        for row in range(len(prints)):
            # Adding zero turns -0.0 into 0.0.
            mixed = prints[row] + np.float64(columns[column, row] + 0.0).view(np.uint64)
            mixed = (mixed ^ (mixed >> np.uint64(32))) * _MULTIPLIER
            prints[row] = (mixed ^ (mixed >> np.uint64(29))) * _MULTIPLIER
    return prints


@kernel
def _coordinates(columns: Floats, unit: Floats, order: Indices, rows: Ints) -> tuple[Singles, Singles, Bins]:
    shape, length = (len(columns), len(rows)), columns.shape[1]
    scores, ranks, bins = np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, np.uint8)
    all_ranks, all_bins = np.zeros(length), np.zeros(length, np.uint8)
    for column in range(len(columns)):
        spread = _fill_ranks(columns[column], order[column], all_ranks, all_bins)
        if spread > 0:
            to_scores, to_ranks = np.sqrt(length), 1 / spread
            for point in range(len(rows)):
                scores[column, point] = unit[column, rows[point]] * to_scores
                ranks[column, point] = all_ranks[rows[point]] * to_ranks
                bins[column, point] = all_bins[rows[point]]
    return scores, ranks, bins


@lean_kernel
def _fill_ranks(values: Floats, order: Indices, ranks: Floats, bins: Bins) -> float:
    """Fill in each row's centred rank and its bin, and return the sd of the ranks."""
    length, start, squares = len(order), 0, 0.0
    number, next_bin_from = -1, 0
    for end in range(1, length + 1):
        if end < length and values[order[end]] == values[order[start]]:
            continue
        # A run of equal values goes to the bin that its middle is in.
        middle = (start + end) * BINS
        if middle >= next_bin_from:
            number, next_bin_from = number + 1, (middle // (2 * length) + 1) * 2 * length
        rank = (start + end - length) / 2
        for position in range(start, end):
            ranks[order[position]], bins[order[position]] = rank, number
        squares, start = squares + (end - start) * rank * rank, end
    return np.sqrt(squares / length)
