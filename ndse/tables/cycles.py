"""The weekly and daily cycles of a column of dates."""

import numpy as np
from scipy.special import chdtrc

from ndse.core.dataset import Floats

_HOUR, _DAY, _WEEK = 3600, 86_400, 604_800
_LEAST_PERIODS, _CHANCE = 4, 1e-4


def calendar_parts(seconds: Floats) -> list[Floats]:
    """Columns that add up to the dates: the week, the day in it and the time of day, as far as each has a pattern."""
    known, parts = seconds[~np.isnan(seconds)], [seconds]
    if len(np.unique(known % _DAY)) > 1 and _is_cyclic(known, _DAY, _HOUR):
        parts = [seconds // _DAY * _DAY, np.round(seconds % _DAY, 6)]
    if _is_cyclic(known, _WEEK, _DAY):
        parts[:1] = [parts[0] // _WEEK * _WEEK, np.round(parts[0] % _WEEK, 6)]
    return parts


def _is_cyclic(known: Floats, period: int, slot: int) -> bool:
    """Whether some slots of the period are more frequent than chance would make them."""
    counts = np.bincount((known % period // slot).astype(np.int64), minlength=period // slot)
    chi_square = np.square(counts - counts.mean()).sum() / counts.mean()
    return bool(np.ptp(known) >= _LEAST_PERIODS * period and chdtrc(len(counts) - 1, chi_square) < _CHANCE)
