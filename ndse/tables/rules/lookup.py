"""A column that another determines, as a town does its region, or an age its age group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import ClassVar

import numpy as np
import pandas as pd

from ndse.core.dataset import Column, Flags, Floats
from ndse.tables.rules.evidence import Evidence, differs_within, equal_pairs, needed_surprise, surprise_of_determining

_LEAST_KEPT = 0.8


@dataclass(frozen=True, eq=False)
class Lookup:
    """The `column` has one of the `values`, by the stretch between the rising `bounds` in which the `key` lies."""

    tag: ClassVar[str] = "lookup"

    column: int
    key: int
    bounds: Floats
    values: Floats

    def __post_init__(self) -> None:
        if self.bounds.ndim != 1 or self.values.shape != (len(self.bounds) + 1,):
            raise ValueError("a lookup needs one more value than it has bounds")

    @classmethod
    def of(cls, evidence: Evidence, key: int, column: int) -> "Lookup | None":
        """With the commonest value for each key. None if too many rows have a number of their own, which stays out."""
        known = evidence.have(key, column)
        keys, values, holders = (
            evidence.values[key, known],
            evidence.values[column, known],
            evidence.holders.take(known),
        )
        partners = pd.DataFrame({"key": keys, "value": values}).value_counts().groupby("key").idxmax()
        distinct, partner = np.array(partners.tolist(), np.float64).reshape(-1, 2).T
        runs, is_kept = np.cumsum(np.diff(partner, prepend=partner[:1]) != 0), np.ones(len(partner), np.bool_)
        if evidence.columns[key].levels is None:
            is_kept &= holders.are_common(runs[distinct.searchsorted(keys)])[runs]
        if evidence.columns[column].levels is None:
            is_kept &= np.isin(partner, holders.common_values(values))
        if not len(keys) or is_kept[distinct.searchsorted(keys)].mean() < _LEAST_KEPT:
            return None
        distinct, partner = distinct[is_kept], partner[is_kept]
        changes = np.flatnonzero(np.diff(partner))
        return cls(
            column, key, distinct[changes] / 2 + distinct[changes + 1] / 2, np.append(partner[changes], partner[-1])
        )

    @property
    def columns(self) -> tuple[int, ...]:
        return self.column, self.key

    def compute(self, table: Floats) -> Floats:
        return self.values[self.bounds.searchsorted(table[self.key])]

    def broken(self, table: Floats) -> Flags:
        return np.asarray(self.compute(table) != table[self.column])

    def words(self, columns: Sequence[Column]) -> str:
        return f"{columns[self.key].name} determines {columns[self.column].name}"


def find_lookups(evidence: Evidence) -> Iterator[Lookup]:
    """In either order of the columns. Keys with the fewest values come first, as they are the nearer cause."""
    columns = list(dict.fromkeys([*evidence.attributes, *evidence.numbers]))
    needed = needed_surprise(len(columns) * (len(columns) - 1))
    keys = [at for at in columns if evidence.distinct[at] < 0.9 * len(evidence.known(at)[0])]
    repeats = {at: equal_pairs(evidence.values[at]) for at in keys}
    for key, column in permutations(sorted(columns, key=evidence.distinct.__getitem__), 2):
        values = evidence.values[column]
        if key not in repeats or differs_within(repeats[key], values):
            continue
        is_evident = surprise_of_determining(evidence.values[key], values) >= needed
        if is_evident and (lookup := Lookup.of(evidence, key, column)) is not None:
            yield lookup
