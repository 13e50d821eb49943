"""SMS-EMOA: one child at a time, and the member that adds least hypervolume makes way."""

from collections.abc import Sequence

import moocore
import numpy as np

from ndse.core.dataset import Floats
from ndse.core.errors import InputError
from ndse.core.protocols import Genome, Trial
from ndse.optimizers import pareto
from ndse.optimizers.evolution import Evolution

_MOST_OBJECTIVES = 6


class SMSEMOA(Evolution):
    """SMS-EMOA (Beume, Naujoks and Emmerich, 2007). With one objective the costliest member makes way.

    Parameters
    ----------
    population_size : int
    """

    def tell(self, trials: Sequence[Trial]) -> None:
        objectives = max(len(trial.score.objectives or ()) for trial in trials)
        if objectives > _MOST_OBJECTIVES:
            raise InputError(
                f"smsemoa cannot take {objectives} objectives: past {_MOST_OBJECTIVES}, exact hypervolume "
                "takes far longer than scoring a dataset. Use nsga2, or fewer objectives."
            )
        self._population = pareto.survivors(
            [*trials, *self._population], self._size, pareto.front_ranks, _greatest_contributors
        )

    def _offspring(self) -> list[Genome]:
        ranks = pareto.front_ranks(pareto.objectives_of(self._population))
        return self._generation(ranks, np.zeros(len(ranks)), 1)


def _greatest_contributors(front: Floats, count: int) -> list[int]:
    """Drop the least contributor until `count` points are left."""
    if front.shape[1] == 1:
        return list(range(count))
    span = np.ptp(front, axis=0)
    scaled = (front - front.min(axis=0)) / np.where(span > 0, span, 1)
    # A reference point well beyond the front lets its ends contribute too.
    reference = np.full(front.shape[1], 2.0)
    kept = list(range(len(front)))
    while len(kept) > count:
        del kept[int(np.argmin(moocore.hv_contributions(scaled[kept], ref=reference)))]
    return kept
