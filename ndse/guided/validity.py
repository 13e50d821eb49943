"""Keeping tables worth using: no constant or repeated columns, and few repeated rows."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Indices
from metafeatures.jit import kernel, lean_kernel, subkernel
from ndse.core.dataset import Floats, Ints
from ndse.guided.draws import pick, pick_weighted

Bits = NDArray[np.uint64]

_TRIES_A_REPEAT = 12


class Violations(NamedTuple):
    """How many of each a table has. A repeated column may be shifted, scaled or mirrored."""

    constant_columns: int
    repeated_columns: int
    repeated_rows: int


def violations(columns: Floats) -> Violations:
    return Violations._make(_violations(columns, _salt(max(columns.shape)))[0])


def deduplicated(columns: Floats, y: Ints | None, rng: np.random.Generator) -> Floats:
    """Part repeated rows, and then repeated columns, by swapping values within columns, in place.

    Rows swap within their class, so that no column's relation to the class changes. Without `y` they stay.
    A table too coarse for all its rows to differ keeps some repeats.
    """
    salt = _salt(max(columns.shape))
    if y is not None and (repeated_rows := violations(columns).repeated_rows):
        _part_rows(columns, y, salt, rng.random((_TRIES_A_REPEAT * repeated_rows, 2)))
    for _ in range(_TRIES_A_REPEAT):
        if len(repeats := _violations(columns, salt)[1].nonzero()[0]) == 0:
            break
        for column in repeats.tolist():
            values, one = columns[column], pick(rng, columns.shape[1])
            other = pick_weighted(rng, 1.0 * (values != values[one]))
            values[one], values[other] = values[other], values[one]
    return columns


@lru_cache(maxsize=4)
def _salt(length: int) -> Bits:
    """Fixed, unrelated, odd weights, under which different rows or columns all but never have equal sums."""
    return np.random.default_rng(0).integers(2**64, size=length, dtype=np.uint64) | np.uint64(1)


@kernel
def _violations(columns: Floats, salt: Bits) -> tuple[tuple[int, int, int], Indices]:
    """The counts, and a flag for each column that repeats an earlier one."""
    prints, constant = _column_prints(columns, salt), 0
    for fingerprint in prints:
        constant += fingerprint == 0
    repeats, count = _mark_repeats(prints)
    return (constant, count, _mark_repeats(_row_prints(columns, salt))[1]), repeats


@subkernel
def _row_prints(columns: Floats, salt: Bits) -> Bits:
    """A number for each row, equal for equal ones."""
    prints = np.zeros(columns.shape[1], np.uint64)
    for column in range(len(columns)):
        for row in range(len(prints)):
            prints[row] += _mark(columns[column, row], salt[column])
    return prints


@subkernel
def _column_prints(columns: Floats, salt: Bits) -> Bits:
    """A number for each column, from where it rises and falls, which its units do not change. A constant's is 0."""
    prints = np.zeros(len(columns), np.uint64)
    for column in range(len(columns)):
        rises = falls = np.uint64(0)
        for row in range(columns.shape[1] - 1):
            step = columns[column, row + 1] - columns[column, row]
            rises += salt[row] * np.uint64(step > 0)
            falls += salt[row] * np.uint64(step < 0)
        prints[column] = max(rises, falls) + min(rises, falls) * salt[0]
    return prints


@subkernel
def _mark_repeats(prints: Bits) -> tuple[Indices, int]:
    """Which fingerprints equal an earlier one, and how many do. They are looked up in a hash table of positions."""
    table, repeats, count = np.zeros(4 * len(prints), np.uint32), np.zeros(len(prints), np.uint32), 0
    for index in range(len(prints)):
        slot = _slot(prints[index], table)
        while table[slot] and prints[table[slot] - 1] != prints[index]:
            slot = (slot + np.uint64(1)) % np.uint64(len(table))
        repeats[index] = table[slot] > 0
        table[slot], count = index + 1, count + repeats[index]
    return repeats, count


@lean_kernel
def _mark(value: float, salt: np.uint64) -> np.uint64:
    """A cell's part of its row's fingerprint. Round numbers have their bits at the top, so those are folded down."""
    # Adding zero turns -0.0 into 0.0.
    bits = np.float64(value + 0.0).view(np.uint64)
    return (bits ^ (bits >> np.uint64(32))) * salt


@kernel
def _part_rows(columns: Floats, y: Ints, salt: Bits, draws: Floats) -> None:
    """For each pair of `draws`, let the next repeated row try a swap that leaves both rows unlike any other."""
    rows, prints = len(y), _row_prints(columns, salt)
    # Rows are counted in a sparse hash table. A rare collision only costs or spares a swap.
    counts = np.zeros(32 * rows, np.uint32)
    for row in range(rows):
        counts[_slot(prints[row], counts)] += 1
    row = rows - 1
    for attempt in range(len(draws)):
        row = _next_repeated(row, prints, counts)
        if row < 0:
            return
        column, other = int(draws[attempt, 0] * len(columns)), int(draws[attempt, 1] * rows)
        shift = _mark(columns[column, other], salt[column]) - _mark(columns[column, row], salt[column])
        own, theirs = prints[row] + shift, prints[other] - shift
        if y[row] == y[other] and counts[_slot(own, counts)] + counts[_slot(theirs, counts)] == 0:
            counts[_slot(prints[row], counts)] -= 1
            counts[_slot(prints[other], counts)] -= 1
            counts[_slot(own, counts)] += 1
            counts[_slot(theirs, counts)] += 1
            prints[row], prints[other] = own, theirs
            columns[column, row], columns[column, other] = columns[column, other], columns[column, row]


@lean_kernel
def _slot(fingerprint: np.uint64, counts: Indices) -> np.uint64:
    return ((fingerprint >> np.uint64(32)) * np.uint64(len(counts))) >> np.uint64(32)


@lean_kernel
def _next_repeated(row: int, prints: Bits, counts: Indices) -> int:
    """The next row, going round, that has a twin. -1 if none has."""
    for _ in range(len(prints)):
        row = row + 1 if row + 1 < len(prints) else 0
        if counts[_slot(prints[row], counts)] > 1:
            return row
    return -1
