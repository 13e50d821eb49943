"""What `fill` asks of the two ways of finding gaps."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ndse.core.dataset import Floats
from ndse.store.layout import Record
from ndse.suites.placement import Zone


@dataclass(frozen=True, eq=False)
class Gap:
    """A target's ranges, weights and classes, and the zone in which its dataset has to land.

    `nearby` is the position in the collection of a real dataset that is near it, and has its classes.
    """

    low: Floats
    high: Floats
    weights: Floats
    classes: int
    zone: Zone
    nearby: int


class GapFinder(Protocol):
    """Proposes gaps and judges placements. It depends on nothing but the order of these calls."""

    def propose(self, rng: np.random.Generator) -> Gap | None:
        """The next gap, if there is one before more placements are known."""

    def judge(self, gap: Gap, placement: Floats | None) -> str | None:
        """Why the dataset that was made for `gap` is not kept, or None if it is. There may be no dataset."""

    def remaining(self) -> float:
        """The most datasets that can still be kept."""

    def coverage(self) -> Record:
        """The figures of the space before and after, for the manifest."""


def nearest_distances(points: Floats, others: Floats) -> Floats:
    """The distance from each of `points` to the nearest of `others`."""
    return np.sqrt([np.square(others - point).sum(axis=1).min() for point in points])


def neighbour_distances(points: Floats) -> Floats:
    """The distance from each point to the nearest other one."""
    return np.sqrt([np.partition(np.square(points - point).sum(axis=1), 1)[1] for point in points])
