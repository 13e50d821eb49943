"""Local search with annealing: one current genome, varied one step at a time."""

import math
from collections.abc import Sequence

import numpy as np

from ndse.core.errors import InputError
from ndse.core.protocols import Genome, Method, Trial

_LONGEST_ROUND = 2500
# The end of each round accepts nothing worse, and so polishes the best genome.
_WARM_SHARE = 0.85


class LocalSearch:
    """Mutates the current genome, and moves to the mutant if it is better or not much worse.

    The budget is spent in equal rounds that each cool down, so a search that is cut short has still been polished.

    Parameters
    ----------
    budget : int
    temperature : float
        The mean loss that is accepted at the start of a round, as a share of the best cost. 0 accepts none.
    """

    def __init__(self, budget: int = 10_000, *, temperature: float = 0.1) -> None:
        if not isinstance(temperature, int | float) or not 0 <= temperature < math.inf:
            raise InputError(f"temperature must be a number, 0 or more, not {temperature!r}.")
        self._round = budget / math.ceil(budget / _LONGEST_ROUND)
        self._temperature = temperature

    def start(self, method: Method, initial: Sequence[Genome], rng: np.random.Generator) -> None:
        self._method, self._initial, self._rng = method, list(initial), rng
        self._current: Trial | None = None
        self._best: Trial | None = None
        self._told = 0

    def ask(self) -> Sequence[Genome]:
        if self._current is None:
            initial, self._initial = self._initial, []
            return initial or [self._method.sample(self._rng)]
        return [self._method.mutate(self._current.genome, self._current.score, self._rng)]

    def tell(self, trials: Sequence[Trial]) -> None:
        self._told += len(trials)
        trial = min(trials, key=lambda each: each.score.cost)
        if self._current is None or self._best is None:
            self._current = self._best = trial
            return
        if trial.score.cost <= self._best.score.cost:
            self._best = trial
        warmth = 1 - self._told % self._round / (self._round * _WARM_SHARE)
        tolerance = self._temperature * warmth * abs(self._best.score.cost) * self._rng.exponential()
        if warmth <= 0 or trial is self._best:
            self._current = self._best
        elif trial.score.cost <= self._current.score.cost + tolerance:
            self._current = trial
