"""Comparing trials on one objective or several, and handing the close calls to DEAP."""

from collections.abc import Callable, Sequence
from typing import Any

import moocore
import numpy as np
from deap import base, tools

from ndse.core.dataset import Floats, Ints
from ndse.core.protocols import Trial
from ndse.optimizers.global_random import seeded_globals


def objectives_of(trials: Sequence[Trial]) -> Floats:
    """(trials, objectives). Without objectives the one column is the cost. Invalid trials are all inf."""
    costs = np.array([trial.score.cost for trial in trials])
    width = next((len(trial.score.objectives) for trial in trials if trial.score.objectives), 1)
    if width == 1:
        return costs[:, None]
    points = np.array([trial.score.objectives or (np.inf,) * width for trial in trials])
    points[np.isinf(costs) | ~np.isfinite(points).all(axis=1)] = np.inf
    return points


def front_ranks(points: Floats) -> Floats:
    """A number for each point that is equal within a non-dominated front, and lower for a better front."""
    if points.shape[1] == 1:
        return points[:, 0].copy()
    ranks, valid = np.full(len(points), np.inf), np.isfinite(points[:, 0])
    if valid.any():
        ranks[valid] = moocore.pareto_rank(points[valid])
    return ranks


def raw_fitness(points: Floats) -> Floats:
    """SPEA2's R: for each point, how many points its dominators dominate, summed over them."""
    no_worse = (points[:, None] <= points).all(axis=2)
    dominates = no_worse & ~no_worse.T
    return np.where(np.isfinite(points[:, 0]), dominates.sum(axis=1) @ dominates, np.inf)


def crowding_distances(points: Floats, ranks: Floats) -> Floats:
    """NSGA-II's room around each point within its front. One objective leaves no room to compare."""
    distances = np.zeros(len(points))
    if points.shape[1] > 1:
        for rank in np.unique(ranks[np.isfinite(ranks)]):
            members = np.flatnonzero(ranks == rank)
            front = _individuals(points[members])
            tools.emo.assignCrowdingDist(front)
            distances[members] = [individual.fitness.crowding_dist for individual in front]
    return distances


def survivors(
    trials: Sequence[Trial],
    count: int,
    rank: Callable[[Floats], Floats],
    thin: Callable[[Floats, int], Sequence[int]],
) -> list[Trial]:
    """The `count` trials of lowest `rank`, always with the one of lowest cost among them.

    Only those that tie at the cut are given to `thin`, which picks the rest. DEAP's selections compare
    all pairs in Python, and on a whole population would take as long as scoring it.
    """
    if len(trials) <= count:
        return list(trials)
    points = objectives_of(trials)
    ranks = rank(points)
    if points.shape[1] > 1:
        ranks[np.argmin([trial.score.cost for trial in trials])] = -np.inf
    order: Ints = ranks.argsort(kind="stable")
    chosen, cut = order[:count], ranks[order[count]]
    if ranks[chosen[-1]] == cut < np.inf:
        safe, tied = np.flatnonzero(ranks < cut), np.flatnonzero(ranks == cut)
        chosen = np.concatenate([safe, tied[list(thin(points[tied], count - len(safe)))]])
    return [trials[index] for index in chosen.tolist()]


def select_with_deap(
    select: Callable[[list[Any], int], list[Any]], points: Floats, count: int, rng: np.random.Generator
) -> list[int]:
    """The indices of the points that a DEAP selection keeps."""
    with seeded_globals(rng):
        return [individual.index for individual in select(_individuals(points), count)]


class _Costs(base.Fitness):
    """DEAP wants a class for each number of objectives. Weights on the instance spare us making those."""

    def __init__(self, costs: Sequence[float]) -> None:
        self.weights = (-1.0,) * len(costs)
        super().__init__(costs)


class _Individual:
    def __init__(self, index: int, costs: Sequence[float]) -> None:
        self.index = index
        self.fitness = _Costs(costs)


def _individuals(points: Floats) -> list[_Individual]:
    return [_Individual(index, costs) for index, costs in enumerate(points.tolist())]
