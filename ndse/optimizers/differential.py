"""Differential evolution, as Figure 1 of Mayo and Sun gives it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from metafeatures.jit import kernel
from ndse.core.dataset import Floats, Ints
from ndse.core.errors import InputError
from ndse.core.protocols import Genome, Method, Trial, VectorMethod

# At F = 0.5 a discrete gene often lands exactly between two levels. Any fixed rounding rule would then
# drain one of them from the population, so F is blurred by this much to let the tie fall either way.
_TIE_BLUR = 1e-9


class DifferentialEvolution:
    """DE/best/1/bin, for any method whose genome is a vector.

    Parameters
    ----------
    population_size : int
        NP in the paper.
    amplification : float
        F, the factor on the difference between two members.
    crossover_rate : float
        CR, the chance that a gene comes from the mutant and not from the parent.
    """

    def __init__(self, *, population_size: int = 20, amplification: float = 0.5, crossover_rate: float = 0.1) -> None:
        if not isinstance(population_size, int | np.integer) or population_size < 4:
            raise InputError(f"population_size must be a whole number, 4 or more, not {population_size!r}.")
        if not isinstance(amplification, int | float | np.number) or not 0 < amplification <= 2:
            raise InputError(f"amplification must be above 0 and at most 2, not {amplification!r}.")
        if not isinstance(crossover_rate, int | float | np.number) or not 0 <= crossover_rate <= 1:
            raise InputError(f"crossover_rate must be between 0 and 1, not {crossover_rate!r}.")
        self._size = int(population_size)
        self._amplification = float(amplification)
        self._crossover_rate = float(crossover_rate)

    def start(self, method: Method, initial: Sequence[Genome], rng: np.random.Generator) -> None:
        if not isinstance(method, VectorMethod):
            raise InputError(
                f"The de optimizer needs a genome that is a vector, and {type(method).__name__} has none. "
                "Use `method=` vect, gmm or table, or another `optimizer=`."
            )
        self._method, self._rng = method, rng
        self._population = np.array([*initial, *(method.sample(rng) for _ in range(self._size - len(initial)))])
        self._costs: Floats | None = None

    def ask(self) -> Sequence[Genome]:
        if self._costs is None:
            return list(self._population.copy())
        size, genes = self._population.shape
        # Sixteen bits a gene are enough, and several times cheaper to draw than a float.
        lots = self._rng.integers(2**64, size=(size, genes // 4 + 1), dtype=np.uint64).view(np.uint16)
        best = int(self._costs.argmin())
        partners = self._two_others(best)
        forced = (self._rng.random(size) * genes).astype(np.int64)
        trials = _crossed(self._population, best, partners, forced, lots, self._amplification, self._crossover_rate)
        if hasattr(self._method, "repair_all"):
            return list(self._method.repair_all(trials))
        return [self._method.repair(trial) for trial in trials]

    def tell(self, trials: Sequence[Trial]) -> None:
        costs = np.array([trial.score.cost for trial in trials])
        if self._costs is None:
            # There can be more starting genomes than places.
            kept = np.argsort(costs, kind="stable")[: self._size]
            self._population, self._costs = self._population[kept], costs[kept]
            return
        for member in np.flatnonzero(costs <= self._costs).tolist():
            self._population[member] = trials[member].genome
        self._costs = np.minimum(costs, self._costs)

    def _two_others(self, best: int) -> Ints:
        """For each member, two different members of which neither is the best."""
        lots = self._rng.random((self._size, self._size))
        lots[:, best] = np.inf
        return lots.argsort(axis=1)[:, :2].copy()


@kernel
def _crossed(
    population: Floats,
    best: int,
    partners: Ints,
    forced: Ints,
    lots: NDArray[np.uint16],
    amplification: float,
    crossover_rate: float,
) -> Floats:
    """Lines 7 to 19 of the figure: each member, with some genes from the best plus a scaled difference."""
    trials = np.empty_like(population)
    for member in range(len(population)):
        first, second = population[partners[member, 0]], population[partners[member, 1]]
        for gene in range(population.shape[1]):
            lot = lots[member, gene]
            factor = amplification * (1 + _TIE_BLUR if lot & 1 else 1 - _TIE_BLUR)
            mutant = population[best, gene] + factor * (first[gene] - second[gene])
            is_crossed = (lot < crossover_rate * 2**16) | (gene == forced[member])
            trials[member, gene] = mutant if is_crossed else population[member, gene]
    return trials
