"""A search that is judged by where its dataset lands, and only steered by its target."""

from dataclasses import dataclass, replace

import numpy as np

from ndse.core.dataset import Dataset, Floats
from ndse.core.loop import Search
from ndse.core.protocols import Score, Trial
from ndse.execution.job import Job
from ndse.targets.features import measure

# The cost of each unit outside the zone. It is linear, so that the last small step in is still worth taking.
_WALL = 100.0
# The weight of the squared distance that a candidate lacks to the room that its aim had.
_REPULSION = 20.0


@dataclass(frozen=True, eq=False)
class Zone:
    """Where a dataset has to land.

    Parameters
    ----------
    low, high : ndarray
        Each feature's allowed range.
    units : ndarray
        The length of each feature that counts as a distance of 1.
    neighbours : ndarray of shape (points, features), optional
        Vectors to keep away from.
    room : float
        The distance from them that is hoped for.
    """

    low: Floats
    high: Floats
    units: Floats
    neighbours: Floats | None = None
    room: float = 0.0

    def excess(self, features: Floats) -> float:
        """How far a vector lies outside, summed over its features."""
        beyond = np.maximum(np.maximum(self.low - features, features - self.high), 0)
        return float((beyond / self.units).sum())


class Placement:
    """Adds the zone to a fitness's cost, and keeps the best candidate in the zone, or else the nearest to it.

    Where the zone has neighbours, the best is the loneliest.
    """

    def __init__(self, job: Job, zone: Zone) -> None:
        self.fitness = job.create(job.fitness)
        self.best: Trial | None = None
        self._last: tuple[tuple[float, float], Score] | None = None
        self._merit = (-np.inf, -np.inf)
        self._job, self._zone = job, zone
        self._neighbours = None if zone.neighbours is None else zone.neighbours / zone.units

    def __call__(self, dataset: Dataset) -> Score:
        self._last, score = None, self.fitness(dataset)
        score = score if isinstance(score, Score) else Score(float(score))
        features = self._features(dataset, score)
        if not (np.isfinite(score.cost) and np.isfinite(features).all()):
            return replace(score, cost=np.inf)
        excess = self._zone.excess(features)
        cost, merit = score.cost + _WALL * excess, (-excess, -score.cost)
        if self._neighbours is not None:
            steps = self._neighbours - features / self._zone.units
            gap = float(np.sqrt(np.einsum("ij,ij->i", steps, steps).min()))
            cost, merit = cost + _REPULSION * max(self._zone.room - gap, 0) ** 2, (-excess, gap)
        self._last = merit, score
        return replace(score, cost=cost)

    def observe(self, search: Search) -> None:
        """A callback that keeps the latest trial, with the fitness's own score, if it is placed best."""
        if self._last is not None and search.latest is not None and self._last[0] > self._merit:
            self._merit, self.best = self._last[0], replace(search.latest, score=self._last[1])

    def _features(self, dataset: Dataset, score: Score) -> Floats:
        assert self._job.extractor is not None
        if score.features is not None and len(score.features) == len(self._zone.units):
            return score.features
        return measure(self._job.extractor, dataset)
