"""Keeping tables worth using: no constant or repeated columns, and few repeated rows."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafeatures.jit import kernel, subkernel
from ndse.core.dataset import Floats, Ints

Bits = NDArray[np.uint64]

_TRIES_A_REPEAT = 16


class Flaws(NamedTuple):
    """How many of each a table has. A repeated column may be shifted, scaled or mirrored."""

    constant_columns: int
    repeated_columns: int
    repeated_rows: int


def flaws(columns: Floats) -> Flaws:
    row_prints, column_prints = _fingerprints(columns.view(np.uint64), columns, _salt(max(columns.shape)))
    prints = column_prints.tolist()
    return Flaws(prints.count(0), len(prints) - len(set(prints)), _repeats(row_prints))


def freshened(columns: Floats, y: Ints, rng: np.random.Generator) -> Floats:
    """Part repeated rows, and then repeated columns, by swapping values within columns, in place.

    Rows swap within their class, so that no column's relation to the class changes.
    A table too coarse for all its rows to differ keeps some repeats.
    """
    salt, bits = _salt(max(columns.shape)), columns.view(np.uint64)
    row_prints, column_prints = _fingerprints(bits, columns, salt)
    if repeats := _repeats(row_prints):
        _part_rows(bits, y, row_prints, salt, rng.random((_TRIES_A_REPEAT * repeats, 2)))
        column_prints = _fingerprints(bits, columns, salt)[1]
    for _ in range(_TRIES_A_REPEAT):
        if len(set(column_prints.tolist())) == len(columns):
            break
        repeated = np.delete(np.arange(len(columns)), np.unique(column_prints, return_index=True)[1])
        for column, one in zip(repeated, rng.integers(len(y), size=len(repeated)), strict=True):
            values = columns[column]
            other = np.argmax((values != values[one]) * (1 + rng.random(len(y))))
            values[one], values[other] = values[other], values[one]
        column_prints = _fingerprints(bits, columns, salt)[1]
    return columns


def _repeats(prints: Bits) -> int:
    ordered = np.sort(prints)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))


@lru_cache(maxsize=4)
def _salt(length: int) -> Bits:
    """Fixed, unrelated, odd weights, under which different rows or columns all but never have equal sums."""
    return np.random.default_rng(0).integers(2**64, size=length, dtype=np.uint64) | np.uint64(1)


@kernel
def _fingerprints(bits: Bits, columns: Floats, salt: Bits) -> tuple[Bits, Bits]:
    """A number for each row and for each column, equal for equal ones. A constant column's is 0."""
    width, rows = columns.shape
    row_prints, column_prints = np.zeros(rows, np.uint64), np.zeros(width, np.uint64)
    for column in range(width):
        for row in range(rows):
            row_prints[row] += _mark(bits[column, row], salt[column])
        # Where a column rises and falls from row to row does not depend on its units.
        rises = falls = np.uint64(0)
        for row in range(1, rows):
            rises += salt[row] if columns[column, row] > columns[column, row - 1] else np.uint64(0)
            falls += salt[row] if columns[column, row] < columns[column, row - 1] else np.uint64(0)
        column_prints[column] = max(rises, falls) + min(rises, falls) * salt[0]
    return row_prints, column_prints


@subkernel
def _mark(value: np.uint64, salt: np.uint64) -> np.uint64:
    """A cell's part of its row's fingerprint. Round numbers have all their bits at the top, so those are folded down."""
    magnitude = value << np.uint64(1)
    # Ignoring the sign of zero makes -0.0 and 0.0 alike.
    return (
        magnitude ^ (magnitude >> np.uint64(32)) ^ (value >> np.uint64(63) if magnitude else magnitude)
    ) * salt


@kernel
def _part_rows(bits: Bits, y: Ints, prints: Bits, salt: Bits, draws: Floats) -> None:
    """For each pair of `draws`, let the next repeated row try a swap that leaves both rows unlike any other."""
    rows = len(y)
    # Rows are counted in a sparse hash table. A rare collision only costs or spares a swap.
    slots = np.uint64(32 * rows + 1)
    counts = np.zeros(32 * rows + 1, np.uint64)
    for row in range(rows):
        counts[prints[row] % slots] += 1
    row = 0
    for attempt in range(len(draws)):
        last = (row + rows - 1) % rows
        while counts[prints[row] % slots] < 2 and row != last:
            row = (row + 1) % rows
        column, other = int(draws[attempt, 0] * len(bits)), int(draws[attempt, 1] * rows)
        shift = _mark(bits[column, other], salt[column]) - _mark(bits[column, row], salt[column])
        own, theirs = prints[row] + shift, prints[other] - shift
        if (
            y[row] == y[other]
            and counts[prints[row] % slots] > 1
            and counts[own % slots] + counts[theirs % slots] == 0
        ):
            counts[prints[row] % slots] -= 1
            counts[prints[other] % slots] -= 1
            counts[own % slots] = counts[theirs % slots] = 1
            prints[row], prints[other] = own, theirs
            bits[column, row], bits[column, other] = bits[column, other], bits[column, row]
        row = (row + 1) % rows
