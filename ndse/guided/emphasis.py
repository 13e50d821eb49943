"""Extra weight for the features that a search keeps missing.

A small miss can last because every step towards mending it disturbs features that cost more. Weighed more
heavily, it is worth those steps. A dataset that meets the target has no cost under any weights.
"""

import numpy as np

from ndse.core.dataset import Floats
from ndse.core.protocols import Score

# A feature that held all the cost would be weighed this many times more after one round, and at most after many.
_BOOST, _HEAVIEST = 30.0, 300.0
# Earlier boosts fade, as powers of this.
_KEPT = 0.88


class Emphasis:
    """The target's `weights`, raised for some of the features that are `movable`."""

    def __init__(self, weights: Floats) -> None:
        self.weights = self._plain = weights
        self.movable, self._factors, self._added = np.ones((3, len(weights)))
        self._latest: tuple[Score | None, float] = None, 0.0

    def shift(self, score: Score | None) -> None:
        """Raise each weight by its feature's share of this cost. None restores the target's weights."""
        if score is None or score.residuals is None or len(score.residuals) != len(self._plain):
            self.weights, self._factors = self._plain, np.ones(len(self._plain))
            return
        costs = self._plain * self.movable * np.square(score.residuals)
        if 0 < costs.sum() < np.inf:
            self._factors = np.minimum(self._factors**_KEPT * _BOOST ** (costs / costs.sum()), _HEAVIEST)
            self.weights, self._added = self._plain * self._factors, self._plain * (self._factors - 1)
            self._latest = None, 0.0

    def cost(self, score: Score) -> float:
        """The cost under the present weights."""
        if self.weights is self._plain or score.residuals is None:
            return score.cost
        # The operator's credit, the optimizer and the next parent all ask about the same score.
        if self._latest[0] is not score:
            self._latest = score, score.cost + float(np.square(score.residuals).dot(self._added))
        return self._latest[1]
