"""By how much one learner leads another, and how sure that is."""

from typing import NamedTuple

import numpy as np

from ndse.core.dataset import Floats

PROOF_DRAWS = 16


def lead_of(winner: Floats | float, loser: Floats | float, chance: Floats | float) -> Floats:
    """The loser counts at chance or above, or the surest way to lose would be to learn the opposite of the truth.

    >>> lead_of(np.array([0.75, 0.75]), np.array([0.625, 0.25]), 0.5)
    array([0.125, 0.25 ])
    """
    return np.asarray(winner - np.maximum(loser, chance))


class Estimate(NamedTuple):
    """A mean over independent draws, and the interval in which 95% of repeats with as many new draws would fall.

    That is wider than a confidence interval by the root of 2, so it holds the true mean more often still.
    """

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Floats) -> "Estimate":
        """Values that are NaN are left out. Fewer than two give no interval.

        >>> np.round(Estimate.of(np.array([0.1, 0.2, 0.3, np.nan])), 2)
        array([ 0.2 , -0.15,  0.55])
        """
        from scipy.special import stdtrit

        values = values[~np.isnan(values)]
        if len(values) < 2:
            return cls(float(values[0]) if len(values) else np.nan, np.nan, np.nan)
        mean = float(values.mean())
        margin = float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) * np.sqrt(2 / len(values)))
        return cls(mean, mean - margin, mean + margin)
