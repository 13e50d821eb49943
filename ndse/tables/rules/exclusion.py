"""Values that a class never has, as no fraud is offline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ndse.core.dataset import Column, Flags, Floats, Ints
from ndse.tables.rules.evidence import LABEL, Evidence, needed_surprise, surprise_of_determining

_MOST_NUMBERS, _MOST_LEVELS, _MOST_SAID = 12, 1000, 4


@dataclass(frozen=True, eq=False)
class Exclusion:
    """No row has one of the `values` in the `column` together with the class at the same place in `classes`."""

    tag: ClassVar[str] = "exclusion"

    column: int
    values: Floats
    classes: Ints

    def __post_init__(self) -> None:
        if self.values.ndim != 1 or self.values.shape != self.classes.shape or self.classes.min(initial=0) < 0:
            raise ValueError("an exclusion needs a class for each value")

    @property
    def columns(self) -> tuple[int, ...]:
        return self.column, LABEL

    def barred(self, values: Floats, classes: int) -> Flags:
        """The classes that each of the column's values rules out, (rows, classes)."""
        distinct, places = np.unique(self.values, return_inverse=True)
        table = np.zeros((len(distinct), classes), np.bool_)
        table[places, self.classes] = True
        nearest = np.minimum(distinct.searchsorted(values), len(distinct) - 1)
        return np.asarray(table[nearest] & (distinct[nearest] == values)[:, None])

    def broken(self, table: Floats) -> Flags:
        y = table[LABEL].astype(np.int64)
        return self.barred(table[self.column], max(y.max(), self.classes.max()) + 1)[np.arange(len(y)), y]

    def words(self, columns: Sequence[Column]) -> str:
        column, label = columns[self.column], columns[LABEL]
        pairs = [
            f"{(label.levels or ())[code]} with {column.levels[int(value)] if column.levels else f'{value:g}'}"
            for value, code in zip(self.values[:_MOST_SAID], self.classes, strict=False)
        ]
        more = f", and {len(self.values) - len(pairs)} more" * (len(self.values) > len(pairs))
        return f"{label.name} and {column.name} never pair {', '.join(pairs)}{more}"


def find_exclusions(evidence: Evidence) -> Iterator[Exclusion]:
    """Pairs that would be frequent by chance. Where the column or the class determines the other, all unseen pairs."""
    from scipy.stats import hypergeom

    classes = len(evidence.columns[LABEL].levels or ())
    limits = {at: _MOST_NUMBERS if evidence.columns[at].levels is None else _MOST_LEVELS for at in evidence.attributes}
    columns = [at for at, limit in limits.items() if evidence.distinct[at] <= limit and classes > 1]
    needed = needed_surprise(classes * sum(evidence.distinct[at] for at in columns))
    for at in columns:
        values, y = evidence.known(at, LABEL)
        codes, distinct = pd.factorize(values, sort=True)
        counts = np.bincount(codes * classes + y.astype(np.int64), minlength=len(distinct) * classes).reshape(
            -1, classes
        )
        is_barred = counts == 0
        if max(surprise_of_determining(values, y), surprise_of_determining(y, values)) < needed:
            is_barred &= -hypergeom.logpmf(0, len(y), counts.sum(axis=1)[:, None], counts.sum(axis=0)) >= needed
        is_barred &= counts.any(axis=0)
        if evidence.columns[at].levels is None:
            is_barred &= np.isin(distinct, evidence.holders.common_values(evidence.values[at]))[:, None]
        if is_barred.any():
            places, barred_classes = np.nonzero(is_barred)
            yield Exclusion(at, np.asarray(distinct)[places], barred_classes)
