"""One column that is never below another, as an end is never before its start."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import ClassVar

import numpy as np

from ndse.core.dataset import Column, Flags, Floats
from ndse.tables.rules.evidence import Evidence, needed_surprise
from ndse.tables.rules.formula import Formula

_PROBES = 50
# Each further part must take a tenth off the spread of the rest, and all must leave little of the total's.
_GAIN, _SMALL_REST = 0.9, 0.15


@dataclass(frozen=True)
class Inequality:
    """`high` is at least `low` or, if it `is_strict`, above it."""

    tag: ClassVar[str] = "inequality"

    high: Formula
    low: Formula
    is_strict: bool = False

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.high + self.low).columns

    @property
    def is_plain(self) -> bool:
        """Whether it sets one column, the first, above another or a sum of others."""
        return len(self.high.terms) == 1 and self.high + self.low == Formula.sum_of(*self.columns)

    def broken(self, table: Floats) -> Flags:
        high, low = self.high(table), self.low(table)
        # 0.1 + 0.2 is above 0.3 in binary.
        error = 0.0 if len(self.high.terms + self.low.terms) == 2 else 1e-13 * np.abs(low)
        return np.asarray(~(high > low + error if self.is_strict else high >= low - error))

    def words(self, columns: Sequence[Column]) -> str:
        return f"{self.high.words(columns)} {'>' if self.is_strict else '>='} {self.low.words(columns)}"


def find_orders(evidence: Evidence) -> Iterator[Inequality]:
    """Those that no two others imply."""
    numbers, probes = evidence.numbers, evidence.values[:, :_PROBES]
    needed = needed_surprise(len(numbers) * (len(numbers) - 1))
    pairs = [(high, low) for high, low in permutations(numbers, 2) if not (probes[high] < probes[low]).any()]
    orders = {pair for pair in pairs if _surprise(*evidence.known(*pair)) >= needed}
    whole = [at for at in numbers if not np.isnan(evidence.values[at]).any()]
    for high, low in (pair for pair in pairs if pair in orders):
        between = (at for at in whole if (high, at) in orders and (at, low) in orders)
        if not any((at, high) not in orders and (low, at) not in orders for at in between):
            yield Inequality(Formula.sum_of(high), Formula.sum_of(low), _is_strict(*evidence.known(high, low)))


def widened(order: Inequality, evidence: Evidence) -> Inequality:
    """``total >= fare`` as ``total >= fare + tip + tolls``, where those parts leave only a small rest."""
    high, *parts = order.columns
    needed = needed_surprise(len(evidence.numbers) ** 2)

    def rest_without(column: int) -> float:
        total, part, *others = evidence.known(high, column, *parts)
        rest = total - sum(others)
        is_part = len(part) > 0 and part.min() >= 0 and _surprise(rest + 1e-9, part) >= needed
        return float((rest - part).std()) if is_part and (rest - part).std() < _GAIN * rest.std() else np.inf

    while rests := {at: rest_without(at) for at in evidence.numbers if at not in (high, *parts)}:
        if np.isinf(min(rests.values())):
            break
        parts.append(min(rests, key=rests.__getitem__))
    total, *values = evidence.known(high, *parts)
    is_tight = len(parts) > 1 and (total - sum(values)).std() < _SMALL_REST * total.std()
    return Inequality(order.high, Formula.sum_of(*parts)) if is_tight else order


def _surprise(high: Floats, low: Floats) -> float:
    """The number of rows that would break the order, were the two columns shuffled apart."""
    return float(np.sort(high).searchsorted(low).mean()) if len(high) and (high >= low).all() else 0.0


def _is_strict(high: Floats, low: Floats) -> bool:
    return bool((high > low).all())
