"""MOCell: a population on a torus, in which each member breeds with its neighbours."""

from collections.abc import Sequence

import numpy as np

from ndse.core.dataset import Floats
from ndse.core.protocols import Genome, Method, Trial
from ndse.optimizers import pareto
from ndse.optimizers.evolution import Evolution, require_size


class MOCell(Evolution):
    """Asynchronous MOCell (Nebro et al., 2009), with nine-cell neighbourhoods and an archive of the front.

    Cells take turns. One parent wins a tournament in the cell's neighbourhood, and the other in the
    archive. With one objective the archive holds only the best, and both parents are neighbours.

    Parameters
    ----------
    grid_size : int
        The side of the grid. The population, and the archive at most, hold its square.
    """

    def __init__(self, *, grid_size: int = 10) -> None:
        super().__init__(population_size=require_size("grid_size", grid_size) ** 2)
        grid = np.arange(self._size).reshape(grid_size, grid_size)
        shifted = [np.roll(grid, (down, right), (0, 1)).ravel() for down in (0, 1, -1) for right in (0, 1, -1)]
        self._neighbourhoods = [list(dict.fromkeys(cells)) for cells in np.transpose(shifted).tolist()]

    def start(self, method: Method, initial: Sequence[Genome], rng: np.random.Generator) -> None:
        super().start(method, initial, rng)
        self._cell = 0
        self._archive: list[Trial] = []

    def tell(self, trials: Sequence[Trial]) -> None:
        if len(self._population) < self._size:
            chosen = pareto.survivors([*trials, *self._population], self._size, pareto.front_ranks, _roomiest)
            # Shuffled, so that the best do not all start as neighbours.
            self._population = [chosen[index] for index in self._rng.permutation(len(chosen))]
        else:
            self._place(trials[0])
            self._cell = (self._cell + 1) % self._size
        self._update_archive(trials)

    def _offspring(self) -> list[Genome]:
        neighbours = self._neighbours()
        standing = _standing(neighbours)
        first = neighbours[self._tournament(*standing)]
        if len(self._archive) > 1:
            second = self._archive[self._tournament(*self._archive_standing)]
        else:
            second = neighbours[self._tournament(*standing)]
        return self._breed(first, second, 1)

    def _place(self, child: Trial) -> None:
        """The child replaces the cell if it dominates it, and the worst neighbour if neither dominates."""
        new, old = pareto.front_ranks(pareto.objectives_of([child, self._population[self._cell]]))
        if new < old:
            self._population[self._cell] = child
        elif new == old:
            neighbours = self._neighbours()
            kept = pareto.survivors([child, *neighbours], len(neighbours), pareto.front_ranks, _roomiest)
            for cell in self._neighbourhoods[self._cell]:
                if self._population[cell] not in kept:
                    self._population[cell] = child

    def _update_archive(self, trials: Sequence[Trial]) -> None:
        candidates = [*self._archive, *trials]
        points = pareto.objectives_of(candidates)
        ranks = pareto.front_ranks(points)
        front = [trial for trial, best in zip(candidates, ranks == ranks.min(), strict=True) if best]
        archive = pareto.survivors(front, self._size if points.shape[1] > 1 else 1, pareto.front_ranks, _roomiest)
        if archive != self._archive:
            self._archive, self._archive_standing = archive, _standing(archive)

    def _neighbours(self) -> list[Trial]:
        return [self._population[cell] for cell in self._neighbourhoods[self._cell]]


def _standing(trials: Sequence[Trial]) -> tuple[Floats, Floats]:
    points = pareto.objectives_of(trials)
    ranks = pareto.front_ranks(points)
    return ranks, pareto.crowding_distances(points, ranks)


def _roomiest(front: Floats, count: int) -> list[int]:
    room = pareto.crowding_distances(front, np.zeros(len(front)))
    return np.argsort(-room, kind="stable")[:count].tolist()
