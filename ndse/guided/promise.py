"""How good a start a table is: by what the operators will find hard to mend, more than by its error."""

import numpy as np

from ndse.core.dataset import Floats
from ndse.core.protocols import Score
from ndse.guided.quantities import Goals

# The shape settles the first two. Operators mend the others at little cost, so the race need not strain for them.
_FACTORS = {"nr_inst": 0.0, "nr_attr": 0.0}
_FACTORS |= dict.fromkeys(("skewness.mean", "kurtosis.mean", "mut_inf.mean", "mut_inf.max"), 0.3)
_FACTORS |= dict.fromkeys(("f2.mean", "f3.mean", "f4.mean", "t4"), 0.3)
# These change only if many cells move, which blurs a table and upsets its tree.
_FACTORS |= dict.fromkeys(("cor.mean", "cor.sd", "signed_cor.mean", "leaves_per_class.sd"), 2.5)
_INFORMATION_RATIOS = ("eq_num_attr", "ns_ratio")
_HEAVIEST = 8.0


class Promise:
    """The race's own weights for the target's features."""

    def __init__(self, goals: Goals) -> None:
        self.weights = goals.emphasis.weights * [_FACTORS.get(spec.quantity, 1.0) for spec in goals.specs]
        self._ratios = [place for place, spec in enumerate(goals.specs) if spec.quantity in _INFORMATION_RATIOS]
        self._goals, self._lowest = goals, np.inf

    def residuals(self, score: Score) -> Floats | None:
        """Weighted, or None for an undefined cost. A bare cost counts from the lowest so far."""
        self._lowest = min(self._lowest, score.cost)
        if np.isinf(score.cost):
            return None
        if score.residuals is None or len(score.residuals) != len(self.weights):
            return np.array([score.cost - self._lowest])
        residuals = np.array(score.residuals)
        # Near no information these ratios swing by many sigmas. Their logarithms say how much of it a table lacks.
        if self._ratios and score.features is not None:
            found, misses = score.features[self._ratios], (residuals * self._goals.sigmas)[self._ratios]
            residuals[self._ratios] = np.arcsinh(found) - np.arcsinh(found - misses)
        return np.asarray(residuals * np.sqrt(self.weights))

    def reweigh(self, residuals: Floats) -> Floats:
        """A feature that nearly all of some random tables miss alike needs a rare kind, so it now counts for more.

        `residuals` is (tables, features). Returns the rise in each table's cost.
        """
        low, middle, high = np.quantile(residuals, [0.25, 0.5, 0.75], axis=0)
        factors = np.clip((middle / (high - low + 0.5)) ** 2, 1, _HEAVIEST)
        before, after = np.square(residuals).sum(axis=1), np.square(residuals) @ factors
        scale = (before.min() + 1e-9) / (after.min() + 1e-9)
        self.weights = self.weights * factors * scale
        return np.asarray(after * scale - before)
