"""The papers' RAND and RS: the best of independent draws."""

from collections.abc import Sequence

import numpy as np

from ndse.core.protocols import Genome, Method, Trial

# Enough for a fitness that scores batches to gain by it, and few enough to hold large tables in memory.
_DRAWS_AT_ONCE = 16


class RandomSearch:
    """Scores the initial genomes, and then fresh samples of the method. The loop keeps the best."""

    def start(self, method: Method, initial: Sequence[Genome], rng: np.random.Generator) -> None:
        self._method, self._rng = method, rng
        self._unscored = list(initial)

    def ask(self) -> Sequence[Genome]:
        genomes, self._unscored = self._unscored, []
        return genomes or [self._method.sample(self._rng) for _ in range(_DRAWS_AT_ONCE)]

    def tell(self, trials: Sequence[Trial]) -> None:
        """No draw depends on an earlier one."""
