"""Indicators of which a row has only one: a category that was spread over several columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Column, Floats
from ndse.tables.rules.evidence import Evidence, needed_surprise


@dataclass(frozen=True)
class OneHot:
    """Exactly one of the `columns` is 1 or, unless it `is_complete`, at most one."""

    columns: tuple[int, ...]
    is_complete: bool

    def category(self, table: Floats) -> Floats:
        """For each row, the place of its column, or one more for none. NaN where any has a gap."""
        block = table[list(self.columns)]
        return np.where(np.isnan(block).any(axis=0), np.nan, np.vstack([block, 1 - block.sum(axis=0)]).argmax(axis=0))

    def words(self, columns: Sequence[Column]) -> str:
        names = ", ".join(columns[at].name for at in self.columns)
        return f"{'exactly' if self.is_complete else 'at most'} one of {names} is set"


def find_one_hots(evidence: Evidence) -> Iterator[OneHot]:
    """Each indicator in turn gathers the later ones that never meet it or each other."""
    values = evidence.values
    left = [at for at in range(len(values) - 1) if evidence.distinct[at] == 2 and _is_indicator(evidence, at)]
    needed = needed_surprise(len(left) ** 2)
    while left:
        block, is_taken = [left[0]], values[left[0]] == 1
        for at in left[1:]:
            if not (is_taken & (values[at] == 1)).any() and np.array_equal(*np.isnan(values[[at, block[0]]])):
                block, is_taken = [*block, at], is_taken | (values[at] == 1)
        known = evidence.known(*block)
        counts = known.sum(axis=1)
        meetings_by_chance = (counts.sum() ** 2 - counts @ counts) / 2 / known.shape[1]
        is_found = len(block) > 1 and meetings_by_chance >= needed
        if is_found:
            yield OneHot(tuple(block), is_complete=bool(counts.sum() == known.shape[1]))
        left = [at for at in left[1:] if not is_found or at not in block]


def _is_indicator(evidence: Evidence, column: int) -> bool:
    levels = [level.casefold() for level in evidence.columns[column].levels or ()]
    are_flags = levels in ([], ["0", "1"], ["false", "true"], ["no", "yes"])
    return are_flags and bool(np.isin(evidence.known(column), (0, 1)).all())
