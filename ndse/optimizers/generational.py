"""NSGA-II and SPEA2: each generation breeds as many children as there are parents, and the best survive."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from deap import tools

from ndse.core.dataset import Floats
from ndse.core.protocols import Genome, Trial
from ndse.optimizers import pareto
from ndse.optimizers.evolution import Evolution


class NSGA2(Evolution):
    """NSGA-II (Deb et al., 2002): non-dominated fronts, and crowding distance within a front.

    Parameters
    ----------
    population_size : int
    """

    def tell(self, trials: Sequence[Trial]) -> None:
        thin = partial(pareto.select_with_deap, tools.selNSGA2, rng=self._rng)
        self._population = pareto.survivors([*trials, *self._population], self._size, pareto.front_ranks, thin)

    def _offspring(self) -> list[Genome]:
        points = pareto.objectives_of(self._population)
        ranks = pareto.front_ranks(points)
        return self._generation(ranks, pareto.crowding_distances(points, ranks), self._size)


class SPEA2(Evolution):
    """SPEA2 (Zitzler, Laumanns and Thiele, 2001): the strength of dominators, and distance to neighbours.

    Parameters
    ----------
    population_size : int
        The size of the archive, and of each generation.
    """

    def tell(self, trials: Sequence[Trial]) -> None:
        thin = partial(pareto.select_with_deap, tools.selSPEA2, rng=self._rng)
        self._population = pareto.survivors([*trials, *self._population], self._size, pareto.raw_fitness, thin)

    def _offspring(self) -> list[Genome]:
        points = pareto.objectives_of(self._population)
        return self._generation(pareto.raw_fitness(points), _neighbour_distances(points), self._size)


def _neighbour_distances(points: Floats) -> Floats:
    """Each valid point's distance to its k-th nearest neighbour, k being the root of their number."""
    distances, valid = np.zeros(len(points)), np.isfinite(points[:, 0])
    if valid.sum() > 1:
        between = np.linalg.norm(points[valid, None] - points[valid], axis=2)
        distances[valid] = np.sort(between, axis=1)[:, math.isqrt(len(between))]
    return distances
