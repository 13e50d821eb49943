"""The range of a column of numbers, as far as enough holders reach."""

import numpy as np

from ndse.core.dataset import Floats
from ndse.tables.grid import NumberGrid, are_placeholders
from ndse.tables.holders import Holders


def without_extremes(known: Floats, holders: Holders, grid: NumberGrid) -> Floats:
    """Values that too few holders go beyond are moved in. So few rare values that they have no mean become common.

    Flags keep their 0 and 1, which tell no more than a made-up name would.
    """
    if holders.min_count == 1 or np.isin(known, (0, 1)).all():
        return known
    values, common = np.unique(known), holders.common_values(known)
    placeholders = values[are_placeholders(values)]
    is_ordinary, is_kept = ~np.isin(known, placeholders), np.isin(known, np.intersect1d(placeholders, common))
    ordinary, its_holders = known[is_ordinary], holders.take(is_ordinary)
    low, high = _floor(ordinary, common, its_holders), -_floor(-ordinary, -common, its_holders)
    low = low if low in common else float(grid.snap(np.array(low), np.ceil))
    high = high if high in common else float(grid.snap(np.array(high), np.floor))
    if low > high:
        low = high = float(grid.snap(np.array(low / 2 + high / 2)))
    known = np.where(is_kept, known, np.clip(known, low, high))
    is_rare, usual = ~np.isin(known, common), np.setdiff1d(common, placeholders)
    if len(usual) and len(np.unique(known[is_rare])) < holders.min_count:
        known[is_rare] = usual[np.abs(known[is_rare, None] - usual).argmin(axis=1)]
    return known


def _floor(known: Floats, common: Floats, holders: Holders) -> float:
    """The least value that `min_count` holders reach or, unless that is common, a point just above it."""
    reached = known[holders.reach(known.argsort(kind="stable"))]
    above = known[known > reached]
    return float(reached if reached in common or not len(above) else reached / 2 + above.min() / 2)
