"""Mean ranks over datasets, with Friedman's test and Nemenyi's critical difference."""

from typing import NamedTuple

import numpy as np

from ndse.core.dataset import Floats

_LEVEL = 0.05


class Ranks(NamedTuple):
    """Rank 1 is the best.

    Attributes
    ----------
    means : list of float
    datasets : int
    p_value : float
        Of the hypothesis that all learners rank alike.
    critical_difference : float
        Mean ranks that are closer do not differ at the 5% level.
    """

    means: list[float]
    datasets: int
    p_value: float
    critical_difference: float

    def cliques(self) -> list[list[int]]:
        """The largest sets of two or more learners that cannot be told apart, each with its best first."""
        order = np.argsort(self.means, kind="stable")
        if self.p_value >= _LEVEL:
            return [order.tolist()]
        means = np.array(self.means)[order]
        ends = np.searchsorted(means, means + self.critical_difference).tolist()
        spans = [(start, end) for start, end in enumerate(ends) if end > start + 1 and end not in ends[:start]]
        return [order[start:end].tolist() for start, end in spans]


def mean_ranks(scores: Floats) -> Ranks:
    """From `scores`, (datasets, learners), of which higher is better. Ties share their ranks.

    >>> ranks = mean_ranks(np.tile([[0.9, 0.8, 0.1], [0.8, 0.9, 0.1]], (10, 1)))
    >>> ranks.means, ranks.cliques()
    ([1.5, 1.5, 3.0], [[0, 1]])
    """
    from scipy import stats

    datasets, learners = scores.shape
    ranks = stats.rankdata(-scores, axis=1)
    centred = ranks - (learners + 1) / 2
    # This form allows for ties, and for two learners, which SciPy's test refuses.
    statistic = (learners - 1) * np.square(centred.sum(axis=0)).sum() / (np.square(centred).sum() or 1)
    widest = stats.studentized_range.ppf(1 - _LEVEL, learners, np.inf)
    difference = float(widest * np.sqrt(learners * (learners + 1) / (12 * datasets)))
    return Ranks(ranks.mean(axis=0).tolist(), datasets, float(stats.chi2.sf(statistic, learners - 1)), difference)
