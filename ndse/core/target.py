"""The point, or box, in meta-feature space that a search aims at."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset, Floats, Task


@dataclass(frozen=True, eq=False)
class Target:
    """Wanted feature values, and the scale on which a miss is measured.

    Parameters
    ----------
    names : tuple of str
    low, high : ndarray
        The ends of each feature's wanted range. They are equal for a single value.
    sigmas : ndarray
        Each feature's spread over real datasets.
    weights : ndarray
        Each feature's factor in the error.
    classes : int
        1 for regression.
    task : {"classification", "regression"}
    """

    names: tuple[str, ...]
    low: Floats
    high: Floats
    sigmas: Floats
    weights: Floats
    classes: int = 2
    task: Task = "classification"

    @cached_property
    def values(self) -> dict[str, float]:
        """Each feature's wanted value: for a range, its middle."""
        return dict(zip(self.names, ((self.low + self.high) / 2).tolist(), strict=True))

    @cached_property
    def _has_ranges(self) -> bool:
        return bool((self.low < self.high).any())

    def residuals(self, features: Floats) -> Floats:
        """Signed distances in sigmas, 0 inside a range. The last axis of `features` follows `names`."""
        if not self._has_ranges:
            return (features - self.low) / self.sigmas
        return (features - np.minimum(np.maximum(features, self.low), self.high)) / self.sigmas

    def error(self, features: Floats) -> Floats:
        """The paper's error, the sum of squared residuals, with each square times its weight."""
        return np.square(self.residuals(features)) @ self.weights


def encoding_of(dataset: Dataset) -> dict[str, Any]:
    """What a measurement is told beside `X` and `y`: which columns are nominal, and which cells were gaps."""
    if dataset.schema is None:
        return {"nominal": (), "level_order": (), "gaps": dataset.gaps}
    columns = dataset.schema.columns
    nominal = {place: one for place, one in enumerate(columns) if one.levels is not None or one.numbered_levels}
    orders = tuple(_text_order(one.levels, one.numbered_levels) for one in nominal.values())
    return {"nominal": tuple(nominal), "level_order": orders, "gaps": dataset.gaps}


@lru_cache(maxsize=4096)
def _text_order(levels: tuple[str, ...] | None, numbered: tuple[tuple[str, float], ...]) -> tuple[float, ...]:
    values = numbered or [(word, code) for code, word in enumerate(levels or ())]
    return tuple(dict.fromkeys(value for _, value in sorted(values)))
