"""What the population optimizers share: the first population, tournaments and breeding."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from numbers import Integral

import numpy as np

from ndse.core.dataset import Floats
from ndse.core.errors import InputError
from ndse.core.protocols import Genome, Method, Trial


def require_size(name: str, size: int) -> int:
    """Refuse a population that could not hold two parents."""
    if not isinstance(size, Integral) or size < 2:
        raise InputError(f"{name} must be a whole number of at least 2, not {size!r}.")
    return size


class Evolution(ABC):
    """A population that starts as the best of the initial genomes, filled up with samples if they are few."""

    def __init__(self, *, population_size: int = 32) -> None:
        self._size = require_size("population_size", population_size)

    def start(self, method: Method, initial: Sequence[Genome], rng: np.random.Generator) -> None:
        self._method, self._rng = method, rng
        self._unscored = list(initial)
        self._population: list[Trial] = []

    def ask(self) -> Sequence[Genome]:
        if self._unscored:
            genomes, self._unscored = self._unscored, []
            return genomes
        if len(self._population) < self._size:
            # One at a time, so that a time limit need not wait for a whole population of large tables.
            return [self._method.sample(self._rng)]
        return self._offspring()

    @abstractmethod
    def tell(self, trials: Sequence[Trial]) -> None: ...

    @abstractmethod
    def _offspring(self) -> list[Genome]: ...

    def _tournament(self, ranks: Floats, room: Floats) -> int:
        """The better of two different entrants: the lower rank, and then the more room."""
        first = int(self._rng.random() * len(ranks))
        second = (first + 1 + int(self._rng.random() * (len(ranks) - 1))) % len(ranks)
        return first if (ranks[first], -room[first]) <= (ranks[second], -room[second]) else second

    def _breed(self, first: Trial, second: Trial, count: int) -> list[Genome]:
        """One or two children. A child that crossover left unchanged is mutated with its score at hand."""
        scores = {id(first.genome): first.score, id(second.genome): second.score}
        children = self._method.crossover(first.genome, second.genome, self._rng)
        return [self._method.mutate(child, scores.get(id(child)), self._rng) for child in children[:count]]

    def _generation(self, ranks: Floats, room: Floats, count: int) -> list[Genome]:
        """`count` children of parents that win binary tournaments over the whole population."""
        children: list[Genome] = []
        while len(children) < count:
            first, second = (self._population[self._tournament(ranks, room)] for _ in range(2))
            children += self._breed(first, second, count - len(children))
        return children
