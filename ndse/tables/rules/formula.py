"""Arithmetic on columns, as a sum of products."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ndse.core.dataset import Column


@dataclass(frozen=True)
class Term:
    """A `factor`, times some `columns`, over some others."""

    factor: float
    columns: tuple[int, ...] = ()
    divisors: tuple[int, ...] = ()

    def __call__(self, table: Any) -> Any:
        product = math.prod((table[at] for at in self.columns), start=self.factor)
        return product / math.prod(table[at] for at in self.divisors) if self.divisors else product

    def words(self, columns: Sequence[Column]) -> str:
        """Without its sign."""
        factors = [f"{abs(self.factor):.12g}"] * (abs(self.factor) != 1 or not self.columns)
        product = " * ".join([*factors, *(columns[at].name for at in self.columns)])
        return " / ".join([product, *(columns[at].name for at in self.divisors)])


@dataclass(frozen=True)
class Formula:
    """A sum of `terms`."""

    terms: tuple[Term, ...]

    @classmethod
    def sum_of(cls, *columns: int) -> "Formula":
        return cls(tuple(Term(1.0, (at,)) for at in columns))

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(at for term in self.terms for at in (*term.columns, *term.divisors)))

    def __call__(self, table: Any) -> Any:
        """Its value in each row, where ``table[column]`` is a column's. Dividing by zero gives no finite one."""
        with np.errstate(all="ignore"):
            return sum(term(table) for term in self.terms)

    def __add__(self, other: "Formula") -> "Formula":
        return Formula(self.terms + other.terms)

    def __neg__(self) -> "Formula":
        return self * Formula((Term(-1.0),))

    def __mul__(self, other: "Formula") -> "Formula":
        pairs = ((ours, theirs) for ours in self.terms for theirs in other.terms)
        return Formula(
            tuple(Term(a.factor * b.factor, a.columns + b.columns, a.divisors + b.divisors) for a, b in pairs)
        )

    def renumbered(self, columns: Sequence[int]) -> "Formula":
        """With ``columns[0]`` in the place of column 0, and so on."""
        return Formula(
            tuple(
                Term(term.factor, tuple(columns[at] for at in term.columns), tuple(columns[at] for at in term.divisors))
                for term in self.terms
            )
        )

    def solved_for(self, column: int) -> "Formula | None":
        """What the column is where this formula is 0. None unless it stands in one term alone."""
        own = [term for term in self.terms if column in (*term.columns, *term.divisors)]
        if len(own) != 1 or own[0].columns != (column,) or own[0].divisors or not own[0].factor:
            return None
        return Formula(tuple(term for term in self.terms if term is not own[0])) * Formula((Term(-1 / own[0].factor),))

    def words(self, columns: Sequence[Column]) -> str:
        terms = sorted(self.terms, key=lambda term: term.factor < 0)
        signed = " ".join(f"{'-' if term.factor < 0 else '+'} {term.words(columns)}" for term in terms)
        return signed.removeprefix("+ ") or "0"
