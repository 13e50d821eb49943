"""A list of features drawn from other extractors, each from the first that has it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from metafeatures.arrays import Floats

Measure = Callable[[ArrayLike, ArrayLike], tuple[Floats, Any]]
"""Gives a table's vector, and the measurement behind it if the extractor keeps one."""


class Selection:
    """The features `names`, in that order, out of `parts`."""

    def __init__(self, names: Sequence[str], parts: Sequence[Any]) -> None:
        self.names = tuple(names)
        self.parts = tuple(parts)
        self.set_name = getattr(parts[0], "set_name", None)
        offered = [name for part in parts for name in part.names]
        self._picks = np.array([offered.index(name) for name in names])
        groups = [group for part in parts for group in groups_of(part)]
        self.groups = tuple(groups[pick] for pick in self._picks)

    def __call__(self, X: ArrayLike, y: ArrayLike) -> Floats:
        return self.pick([part(X, y) for part in self.parts])

    def pick(self, vectors: Sequence[Floats]) -> Floats:
        """The selected values out of one vector from each part."""
        return np.concatenate(vectors)[self._picks]


def groups_of(extractor: Any) -> tuple[str, ...]:
    """Each feature's group. An extractor that names none has a single one."""
    return tuple(getattr(extractor, "groups", ("other",) * len(extractor.names)))


def measure_for_search(extractor: Any) -> Measure:
    """The fastest and most informative way that an extractor has of measuring one table after another."""
    if isinstance(extractor, Selection):
        measures = [measure_for_search(part) for part in extractor.parts]

        def measure_parts(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Any]:
            vectors, details = zip(*(measure(X, y) for measure in measures), strict=True)
            return extractor.pick(vectors), details[0]

        return measure_parts

    detailed = extractor.tracker() if hasattr(extractor, "tracker") else getattr(extractor, "measure", None)

    def measure_whole(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Any]:
        if detailed is None:
            return np.asarray(extractor(X, y), dtype=np.float64), None
        measurement = detailed(X, y)
        return measurement.values, measurement

    return measure_whole
