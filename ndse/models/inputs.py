"""A table while it is drawn, and the numbers that the model's parts read from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metafeatures.jit import kernel
from ndse.core.dataset import Flags, Floats, Ints

SCORE, VALUE, GAP, GROUP, GROUP_NUMBER, ONE = -1, -2, -3, -4, -5, -6


@dataclass(frozen=True, eq=False)
class Cells:
    """Each row's hidden group, (rows,), and each cell's normal score, value and gap, (columns, rows)."""

    groups: Ints
    scores: Floats
    values: Floats
    gaps: Flags

    def take(self, rows: Ints) -> "Cells":
        return Cells(self.groups[rows], self.scores.take(rows, 1), self.values.take(rows, 1), self.gaps.take(rows, 1))


@dataclass(frozen=True, eq=False)
class Inputs:
    """Readings of columns.

    Attributes
    ----------
    columns : ndarray, (inputs,)
    readings : ndarray, (inputs,)
        `SCORE`, `VALUE`, `GAP`, or the code of the nominal level to indicate. `GROUP` indicates the hidden group
        whose number stands in `columns`, `GROUP_NUMBER` is that number itself, and `ONE` is a constant.
    centres : ndarray, (inputs,)
    spreads : ndarray, (inputs,)
        A reading is taken less its centre, over its spread. In a gap, a score or value reads as its centre.
    """

    columns: Ints
    readings: Ints
    centres: Floats
    spreads: Floats

    @classmethod
    def scores(cls, columns: Ints) -> "Inputs":
        return cls(columns, np.full(len(columns), SCORE), np.zeros(len(columns)), np.ones(len(columns)))

    @classmethod
    def of(cls, pairs: Sequence[tuple[int, int]]) -> "Inputs":
        """From each input's column and reading."""
        columns, readings = np.array(pairs, np.int64).reshape(-1, 2).T.copy()
        return cls(columns, readings, np.zeros(len(pairs)), np.ones(len(pairs)))

    def __len__(self) -> int:
        return len(self.columns)

    def take(self, chosen: Ints) -> "Inputs":
        return Inputs(self.columns[chosen], self.readings[chosen], self.centres[chosen], self.spreads[chosen])

    def read(self, cells: Cells) -> Floats:
        """(inputs, rows)"""
        arrays = cells.groups, cells.scores, cells.values, cells.gaps
        return _read(self.columns, self.readings, self.centres, self.spreads, *arrays)


@kernel
def _read(
    columns: Ints,
    readings: Ints,
    centres: Floats,
    spreads: Floats,
    groups: Ints,
    scores: Floats,
    values: Floats,
    gaps: Flags,
) -> Floats:
    inputs = np.empty((len(columns), len(groups)))
    for index in range(len(columns)):
        column, reading, centre = columns[index], readings[index], centres[index]
        for row in range(len(groups)):
            if reading == ONE:
                number = 1.0
            elif reading == GROUP_NUMBER:
                number = 1.0 * groups[row]
            elif reading == GROUP:
                number = 1.0 * (groups[row] == column)
            elif reading == GAP:
                number = 1.0 * gaps[column, row]
            elif reading >= 0:
                number = 1.0 * (values[column, row] == reading and not gaps[column, row])
            elif gaps[column, row]:
                number = centre
            else:
                number = scores[column, row] if reading == SCORE else values[column, row]
            inputs[index, row] = (number - centre) / spreads[index]
    return inputs
