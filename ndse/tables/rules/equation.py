"""A column that is a formula of others: a total, a product, or the last of some shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ndse.core.dataset import Column, Flags, Floats
from ndse.tables.grid import NumberGrid
from ndse.tables.rules.formula import Formula

ROUNDING_ERROR = 1e-13


@dataclass(frozen=True)
class Equation:
    """The `column` is the `formula`, rounded to so many `decimals`."""

    tag: ClassVar[str] = "equation"

    column: int
    formula: Formula
    decimals: int

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column, *self.formula.columns)

    def compute(self, table: Floats) -> Floats:
        return NumberGrid(self.decimals).snap(self.formula(table) + np.zeros(table.shape[1]))

    def broken(self, table: Floats, slack: float = 0.0) -> Flags:
        """`slack` allows for columns that were rounded after the formula was worked out."""
        values = table[self.column]
        return ~(
            np.abs(self.formula(table) - values) <= half_unit(self.decimals) + slack + ROUNDING_ERROR * abs(values)
        )

    def turned_to(self, column: int, decimals: int) -> "Equation | None":
        """The same rule as a formula for another of its columns, if that is a mere term of this one."""
        formula = (self.formula + -Formula.sum_of(self.column)).solved_for(column)
        return None if formula is None else Equation(column, formula, decimals)

    def words(self, columns: Sequence[Column]) -> str:
        return f"{columns[self.column].name} = {self.formula.words(columns)}"


def half_unit(decimals: int) -> float:
    """The most by which rounding moves a number, and a little for ties."""
    return float(0.501 * 10.0**-decimals)
