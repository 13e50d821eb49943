"""What Vect and GMM share: bounded real genes, simulated binary crossover and polynomial mutation.

The operators follow the same distributions as DEAP's. Those visit each gene in Python, and on a table of
thousands of cells they would take many times as long as scoring it.
"""

from numbers import Real

import numpy as np
from numpy.typing import NDArray

from ndse import Dataset, InputError, Score

Floats = NDArray[np.float64]

LIMIT = 2.0
_DISTRIBUTION_INDEX = 20
# Well above what float32 resolves between -LIMIT and LIMIT.
_LEAST_SPAN = 1e-4


class BoundedGenes:
    """A vector method without its `encode` and `decode`. Every gene lies between -2 and 2."""

    def __init__(self, length: int, crossover_probability: float, gene_mutation_probability: float) -> None:
        self._length = length
        self._crossover_probability = _probability("crossover_probability", crossover_probability)
        self._mutation_probability = _probability("gene_mutation_probability", gene_mutation_probability)

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        return np.full(self._length, -LIMIT), np.full(self._length, LIMIT)

    def repair(self, genome: Floats) -> Floats:
        return np.clip(np.where(np.isnan(genome), 0.0, genome), -LIMIT, LIMIT)

    def sample(self, rng: np.random.Generator) -> Floats:
        return rng.uniform(-LIMIT, LIMIT, self._length)

    def mutate(self, genome: Floats, score: Score | None, rng: np.random.Generator) -> Floats:
        """Polynomial mutation of some genes: at least one, or a short genome would often be scored twice."""
        count = max(rng.binomial(self._length, self._mutation_probability), 1)
        places = rng.choice(self._length, count, replace=False, shuffle=False)
        genes, draws = genome[places], 2 * rng.random(count) - 1
        direction, reach = np.sign(draws), np.abs(draws)
        room = (LIMIT - direction * genes) / (2 * LIMIT)
        power = _DISTRIBUTION_INDEX + 1
        step = 1 - (1 - reach + reach * (1 - room) ** power) ** (1 / power)
        mutant = genome.copy()
        mutant[places] = np.clip(genes + direction * step * 2 * LIMIT, -LIMIT, LIMIT)
        return mutant

    def crossover(self, first: Floats, second: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Simulated binary crossover, on half of the genes in which the parents differ."""
        if first is second or rng.random() >= self._crossover_probability:
            return first, second
        places = np.flatnonzero(rng.integers(2, size=self._length, dtype=np.bool_) & (first != second))
        ours, theirs = first[places], second[places]
        middle, half_gap = (ours + theirs) / 2, np.abs(ours - theirs) / 2
        draws, sides = rng.random((2, len(places)), dtype=np.float32)
        side = np.copysign(1.0, sides - 0.5, dtype=np.float64)
        children = first.copy(), second.copy()
        for child, direction in zip(children, (side, -side), strict=True):
            spread = _spread(draws, (LIMIT - direction * middle) / (half_gap + 1e-14))
            child[places] = np.clip(middle + direction * spread * half_gap, -LIMIT, LIMIT)
        return children


def varied_dataset(columns: Floats, y: NDArray[np.int64]) -> Dataset:
    """The dataset of a (columns, rows) table. A constant column gets one cell that differs."""
    flat = np.flatnonzero(columns.max(axis=1) - columns.min(axis=1) < _LEAST_SPAN)
    if len(flat):
        columns = columns.copy()
        columns[flat, 0] -= np.copysign(1.0, columns[flat, 0])
    return Dataset(columns.T, y)


def _spread(draws: NDArray[np.float32], widest: Floats) -> NDArray[np.float32]:
    """The children's distance over the parents', from a density that is cut off at the bound, `widest`."""
    power = _DISTRIBUTION_INDEX + 1
    # Single precision is enough for a random factor, and its powers are several times faster.
    mass = draws * (2 - np.clip(widest, 1, 3).astype(np.float32) ** -power)
    return (np.minimum(mass, 1) / np.minimum(2 - mass, 1)) ** (1 / power)


def _probability(name: str, value: float) -> float:
    if not (isinstance(value, Real) and 0 <= value <= 1):
        raise InputError(f"{name} must be from 0 to 1, not {value!r}.")
    return value
