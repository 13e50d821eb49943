"""How much nearer a model's rows lie to the real rows that it learnt than to others of the same table."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from ndse.core.dataset import Dataset, Flags, Floats
from ndse.core.sampling import stratified_sample
from ndse.models.fitting import fit_model
from ndse.models.model import stacked
from ndse.tables.holders import occurrences
from ndse.tables.real import RealTable

_MOST_ROWS, _MOST_COLUMNS, _LEAST_ROWS = 1000, 200, 10


@dataclass(frozen=True)
class Exposure:
    """Of a model that is fitted to half of the holders, in the same way as the twin's was to all.

    Attributes
    ----------
    rows : int
        In each half.
    nearer : float
        The share of its rows whose nearest real row is one that it has seen. With nothing memorised, that is 0.5.
    margin : float
        By how much chance moves `nearer`, 19 times in 20.
    copies_of_seen, copies_of_unseen : float
        The shares of its rows that equal a real row of each half.
    """

    rows: int
    nearer: float
    margin: float
    copies_of_seen: float
    copies_of_unseen: float


def measure_exposure(real: RealTable, rng: np.random.Generator) -> Exposure | None:
    """None if the table is too small to halve."""
    is_seen = _half_of_the_holders(real, rng)
    rows = min(int(is_seen.sum()), int((~is_seen).sum()), _MOST_ROWS)
    if rows < max(_LEAST_ROWS, len(real.class_counts)):
        return None
    seen, unseen = (stratified_sample(real.take(half), rows) for half in (is_seen, ~is_seen))
    drawn = replace(fit_model(seen, rng), rows=rows).draw(_MOST_ROWS, rng)
    distances = _distances(stacked([drawn, seen, unseen]), _MOST_ROWS)
    to_seen, to_unseen = (half.min(axis=1) for half in np.hsplit(distances, [len(seen.y)]))
    return Exposure(
        rows,
        nearer=float(np.mean(np.sign(to_unseen - to_seen)) + 1) / 2,
        margin=1.96 * math.sqrt(0.25 / _MOST_ROWS + 0.125 / len(seen.holders)),
        copies_of_seen=float(np.mean(to_seen == 0)),
        copies_of_unseen=float(np.mean(to_unseen == 0)),
    )


def _half_of_the_holders(real: RealTable, rng: np.random.Generator) -> Flags:
    """Their rows, and one of any class that they lack."""
    holders = real.holders.of_row
    is_seen = np.isin(holders, rng.permutation(np.unique(holders))[::2])
    return np.asarray(is_seen | (~np.isin(real.strata, real.strata[is_seen]) & (occurrences(real.strata) == 0)))


def _distances(table: Dataset, drawn: int) -> Floats:
    """Gower's on ranks, from each of the first rows to each of the others."""
    ranks, codes = [np.zeros(len(table.y))], [np.zeros(len(table.y))]
    for column, values in [(table.label_column, 1.0 * table.y), *table.attributes()][:_MOST_COLUMNS]:
        gaps, ordered = np.isnan(values), np.sort(values)
        if column.levels is None:
            ranks.append(np.where(gaps, 0.5, ordered.searchsorted(values) / len(values)))
        if column.levels is not None or gaps.any():
            codes.append(1.0 * gaps if column.levels is None else np.nan_to_num(values, nan=-1))
    numbers, levels = np.transpose(ranks), np.transpose(codes)
    apart = cdist(numbers[:drawn], numbers[drawn:], "cityblock")
    return np.asarray(apart + len(codes) * cdist(levels[:drawn], levels[drawn:], "hamming"))
