"""Columns that are missing together or not at all."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Column
from ndse.tables.rules.evidence import Evidence, needed_surprise


@dataclass(frozen=True)
class SharedGaps:
    columns: tuple[int, ...]

    def words(self, columns: Sequence[Column]) -> str:
        return f"{', '.join(columns[at].name for at in self.columns)} are missing together"


def find_shared_gaps(evidence: Evidence) -> Iterator[SharedGaps]:
    gaps, groups = np.isnan(evidence.values), defaultdict(list)
    for at in np.flatnonzero(gaps.any(axis=1)).tolist():
        groups[gaps[at].tobytes()].append(at)
    needed = needed_surprise(math.comb(int(gaps.any(axis=1).sum()), 2))
    for columns in groups.values():
        ways_to_fall = math.comb(gaps.shape[1], int(gaps[columns[0]].sum()))
        if (len(columns) - 1) * math.log(ways_to_fall) >= needed:
            yield SharedGaps(tuple(columns))
