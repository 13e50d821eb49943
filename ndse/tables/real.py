"""Real rows, with what a model must know of them besides their values."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ndse.core.dataset import Dataset, Flags, Floats, Ints
from ndse.tables.extremes import without_extremes
from ndse.tables.grid import NumberGrid
from ndse.tables.holders import Holders
from ndse.tables.rules import Check


@dataclass(frozen=True, eq=False, kw_only=True)
class RealTable(Dataset):
    """Its schema holds no rare word. Its numbers are still the real ones, and are never written.

    Attributes
    ----------
    holders : Holders
    rules : tuple
        Those that the user gives.
    finds_rules : bool
        Whether a model also keeps those that it finds.
    dates : tuple of int
        The columns that count seconds since 1970.
    """

    holders: Holders
    rules: tuple[Check, ...] = ()
    finds_rules: bool = False
    dates: tuple[int, ...] = ()

    @classmethod
    def of(cls, data: Dataset) -> "RealTable":
        """Any other dataset has nothing to hide, and no rules."""
        return data if isinstance(data, RealTable) else cls(**vars(data), holders=Holders(np.arange(len(data.y)), 1))

    def ranges(self) -> Floats:
        """Each column's least and greatest value, (columns, 2), as far as enough holders reach."""
        ranges = np.column_stack([self.X.min(axis=0), self.X.max(axis=0)])
        for place, (column, values) in enumerate(self.attributes() if self.holders.min_count > 1 else ()):
            if column.levels is None:
                known, holders = values[~np.isnan(values)], self.holders.take(~np.isnan(values))
                is_hidden = len(holders) < holders.min_count
                shown = np.zeros(1) if is_hidden else without_extremes(known, holders, NumberGrid.of(known))
                ranges[place] = shown.min(), shown.max()
        return ranges

    def take(self, rows: Ints | Flags) -> Self:
        return replace(super().take(rows), holders=self.holders.take(rows))
