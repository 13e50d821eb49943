"""Whose each row is. What fewer than `min_count` holders share is never written."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ndse.core.dataset import Flags, Floats, Ints

_LEAST_BY_CHANCE = 3


@dataclass(frozen=True, eq=False)
class Holders:
    """The person, or other entity, behind each row.

    Attributes
    ----------
    of_row : ndarray, (rows,)
        Rows of one holder have one number.
    min_count : int
    crossed : tuple of ndarray
        Further holders of each row, such as its doctor beside its patient. A value needs enough of each.
    """

    of_row: Ints
    min_count: int
    crossed: tuple[Ints, ...] = ()

    def __len__(self) -> int:
        return len(np.unique(self.of_row))

    def take(self, rows: Ints | Flags) -> "Holders":
        return Holders(self.of_row[rows], self.min_count, tuple(one[rows] for one in self.crossed))

    def count(self, codes: Ints, length: int = 0) -> Ints:
        """How many holders each code has. A negative code is a gap."""
        known, counts = codes >= 0, []
        for holders in (self.of_row, *self.crossed):
            size = holders.max(initial=0) + 1
            counts.append(np.bincount(np.unique(codes[known] * size + holders[known]) // size, minlength=length))
        return np.asarray(np.min(counts, axis=0))

    def reach(self, order: Ints) -> int:
        """The first row, in this order, by which there have been `min_count` holders, or all that there are."""
        firsts = (np.sort(np.unique(holders[order], return_index=True)[1]) for holders in (self.of_row, *self.crossed))
        return int(order[max(places[: self.min_count][-1] for places in firsts)])

    def are_common(self, codes: Ints, length: int = 0) -> Flags:
        return self.count(codes, length) >= self.min_count

    def common_values(self, values: Floats) -> Floats:
        """Those that enough holders share, in order."""
        codes, distinct = pd.factorize(values, sort=True)
        return np.asarray(distinct[self.are_common(codes)])


def holders_of_repeats(columns: Sequence[Floats]) -> Ints:
    """Equal rows have one holder, unless the columns are so coarse that several people would agree by chance."""
    rows = len(columns[0])
    patterns, log_chance = np.zeros(rows, np.int64), np.zeros(rows)
    for values in columns:
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        patterns = pd.factorize(patterns * rows + codes)[0]
        log_chance += np.log(np.bincount(codes) / rows)[codes]
    expected = (rows * np.exp(log_chance)).astype(np.int64)
    by_chance = np.where(expected < _LEAST_BY_CHANCE, 1, expected)
    return np.asarray(pd.factorize(patterns * rows + occurrences(patterns) % by_chance)[0])


def occurrences(codes: Ints) -> Ints:
    """How many earlier rows have each row's code."""
    return pd.Series(codes).groupby(codes).cumcount().to_numpy(copy=True)
