"""Local search: one current genome, varied one step at a time."""

from collections.abc import Sequence

import numpy as np

from ndse.core.protocols import Genome, Method, Trial


class LocalSearch:
    """Mutates the current genome, and moves to the mutant unless it is worse."""

    def start(self, method: Method, initial: Sequence[Genome], rng: np.random.Generator) -> None:
        self._method, self._rng = method, rng
        self._initial = list(initial)
        self._current: Trial | None = None

    def ask(self) -> Sequence[Genome]:
        if self._current is None:
            return self._initial or [self._method.sample(self._rng)]
        return [self._method.mutate(self._current.genome, self._current.score, self._rng)]

    def tell(self, trials: Sequence[Trial]) -> None:
        for trial in trials:
            if self._current is None or trial.score.cost <= self._current.score.cost:
                self._current = trial
