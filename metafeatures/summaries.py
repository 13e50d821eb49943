"""pymfe's summaries, which turn a value for each column, leaf or fold into one number."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from metafeatures.arrays import Floats

Summary = Callable[[Floats], float]

_BARS, _QUANTILES = 10, 5


def _mean(values: Floats) -> float:
    return values.sum() / len(values)


def _variance(values: Floats) -> float:
    centred = values - _mean(values)
    return (centred * centred).sum() / (len(values) - 1) if len(values) > 1 else math.nan


def _standardised_moment(power: int, values: Floats) -> float:
    variance = _variance(values)
    # Equal values can leave a variance of rounding errors.
    if not variance > (np.finfo(float).eps * _mean(values)) ** 2:
        return math.nan
    return _mean((values - _mean(values)) ** power) / variance ** (power / 2)


def _bar(number: int, values: Floats) -> float:
    try:
        return np.histogram(values, _BARS)[0][number] / len(values)
    except (ValueError, IndexError):
        return math.nan


def _quantile(number: int, values: Floats) -> float:
    return float(np.quantile(values, number / (_QUANTILES - 1)))


_PLAIN: dict[str, Summary] = {
    "mean": _mean,
    "sd": lambda values: _variance(values) ** 0.5,
    "var": _variance,
    "count": len,
    "iq_range": lambda values: _quantile(3, values) - _quantile(1, values),
    "kurtosis": lambda values: _standardised_moment(4, values) - 3,
    "skewness": partial(_standardised_moment, 3),
    "max": np.max,
    "median": np.median,
    "min": np.min,
    "range": np.ptp,
    "sum": np.sum,
    "powersum": lambda values: values.dot(values),
    "pnorm": lambda values: values.dot(values) ** 0.5,
    **{f"histogram.{number}": partial(_bar, number) for number in range(_BARS)},
    **{f"quantiles.{number}": partial(_quantile, number) for number in range(_QUANTILES)},
}

SUMMARIES = (*_PLAIN, *(f"nan{name}" for name in _PLAIN))
"""The names. Those that start with ``nan`` leave out undefined values."""


def summarise(values: Floats, summary: str) -> float:
    """One of the `SUMMARIES`. Only the count of no values is defined."""
    if summary.startswith("nan"):
        values, summary = values[~np.isnan(values)], summary.removeprefix("nan")
    return _PLAIN[summary](values) if len(values) or summary == "count" else math.nan


def rank_among(value: float, values: Floats) -> float:
    """A landmarker's ``relative`` value: its rank among all seven, from 1 for the lowest. Tied ones share a rank."""
    return math.nan if np.isnan(values).any() else ((values < value).sum() + (values <= value).sum() + 1) / 2
