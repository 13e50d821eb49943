"""Varying a table by drawing some of its rows again."""

import numpy as np

from ndse.core.dataset import Dataset, Flags, Ints

_LEAST_SHARE, _MOST_SHARE = 0.02, 0.4
_GAP_DRIFT, _ATTEMPTS = 0.015, 8


def with_rows_of(table: Dataset, donor: Dataset, rng: np.random.Generator) -> Dataset:
    """Some rows give way to the `donor`'s, each to one with a like label. Gaps keep to the donor's shares."""
    partners = np.empty(len(table.y), np.int64)
    partners[table.y.argsort(kind="stable")] = donor.y.argsort(kind="stable")
    ours, theirs = _gaps(table), _gaps(donor)[partners]
    count = int(len(partners) * _LEAST_SHARE * (_MOST_SHARE / _LEAST_SHARE) ** rng.random()) + 1
    excess = ours.sum(axis=0) - theirs.sum(axis=0)

    def drift(rows: Ints) -> float:
        return float(np.abs(excess + theirs[rows].sum(axis=0) - ours[rows].sum(axis=0)).max() / len(partners))

    for _ in range(_ATTEMPTS):
        rows = rng.permutation(len(partners))[:count]
        if drift(rows) <= _GAP_DRIFT:
            break
        count = count // 2 + 1
    X, y, gaps = table.X.copy(), table.y.copy(), ours.copy()
    X[rows], y[rows], gaps[rows] = donor.X[partners[rows]], donor.y[partners[rows]], theirs[rows]
    mixed = Dataset(X, y, table.schema, task=table.task)
    return mixed.with_gaps(gaps) if gaps.any() else mixed


def _gaps(table: Dataset) -> Flags:
    return np.zeros(table.X.shape, np.bool_) if table.gaps is None else table.gaps
