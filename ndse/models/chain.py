"""Dependence as a chain: each column is drawn from a tree on some of those before it."""

from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Floats, Ints
from ndse.models.inputs import Cells, Inputs
from ndse.models.trees import Trees

RESIDUAL_QUANTILES = np.array([0, 0.03, 0.12, 0.3, 0.5, 0.7, 0.88, 0.97, 1])


@dataclass(frozen=True, eq=False)
class Conditional:
    """The distribution of one column's score, or of its gaps, given `inputs`.

    Attributes
    ----------
    column : int
    inputs : Inputs
    lines : ndarray, (groups, terms + 1)
        Each hidden group's weights on the first few inputs, and its intercept. They give the trend, which the
        tree can test as one more input.
    tree : Trees
        With `outcomes`, a leaf holds the weight of each. Without, it holds a slope on the trend, then the
        `RESIDUAL_QUANTILES` of what that leaves.
    outcomes : ndarray
        The scores of a column with few values. For gaps, 0 and 1.
    """

    column: int
    inputs: Inputs
    lines: Floats
    tree: Trees
    outcomes: Floats

    def draw(self, cells: Cells, rng: np.random.Generator) -> Floats:
        """A score for each row."""
        trend, leaves = self._leaves(cells)
        chance = rng.random(len(trend))
        if len(self.outcomes):
            totals = leaves.cumsum(axis=1)
            return self.outcomes[(totals[:, :-1] <= chance[:, None] * totals[:, -1:]).sum(axis=1)]
        place = np.interp(chance, RESIDUAL_QUANTILES, np.arange(1, len(RESIDUAL_QUANTILES) + 1))
        rows, below = np.arange(len(trend)), np.minimum(place.astype(np.int64), len(RESIDUAL_QUANTILES) - 1)
        low, high = leaves[rows, below], leaves[rows, below + 1]
        return leaves[:, 0] * trend + low + (place - below) * (high - low)

    def log_odds(self, cells: Cells) -> Floats:
        """Of the second of two outcomes, for each row."""
        weights = np.log(self._leaves(cells)[1] + 1e-6)
        return weights[:, 1] - weights[:, 0]

    def _leaves(self, cells: Cells) -> tuple[Floats, Floats]:
        inputs = self.inputs.read(cells)
        trend = trend_of(self.lines, inputs, cells.groups)
        return trend, self.tree(np.vstack([inputs, trend]))


def trend_of(lines: Floats, inputs: Floats, groups: Ints) -> Floats:
    """Each row's value on its group's line."""
    own = lines[groups]
    return np.einsum("ij,ji->i", own[:, :-1], inputs[: lines.shape[1] - 1]) + own[:, -1]
