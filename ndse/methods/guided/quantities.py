"""The properties of a table that operators know how to move, and the features that measure them.

Operators see a target only as these quantities, so they serve every feature set that has some of them.
Kernels index arrays with the numbers here, and Numba's cache must be cleared when they change.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Floats
from ndse.core.protocols import Score
from ndse.core.target import Target

COR_MEAN, COR_SD, SIGNED_COR, SKEWNESS, KURTOSIS, ENTROPY, INFORMATION, TOP_INFORMATION, BINARY = range(9)
# The tree's quantities start here. Each of the summarised ones takes SUMMARIES places.
LEAVES, NODES, SPLITS_PER_ROW, HEIGHT, WIDTH, CLASS_SHARE_SD, LARGEST_LEAF, TOP_IMPORTANCE, CLASS_ENTROPY = (
    range(9, 18)
)
MEAN, SD, DEV, MIN, MAX, SUMMARIES = range(6)
DEPTHS, LEVELS, ALL_LEVELS, USED_COLUMNS, ALL_COLUMNS, CLASSES, COUNT = range(
    18, 18 + 7 * SUMMARIES, SUMMARIES
)

_SUMMARY_NAMES = {"mean": MEAN, "sd": SD, "dev": DEV, "min": MIN, "max": MAX}
_SUMMARISED = {
    "leaves_branch.": DEPTHS,
    "nodes_per_level.": LEVELS,
    "nodes_repeated.": USED_COLUMNS,
    "branch_": DEPTHS,
    "level_": ALL_LEVELS,
    "attr_": ALL_COLUMNS,
    "class_": CLASSES,
}
_QUANTITY_OF = {
    **{
        stem + name: first + offset
        for stem, first in _SUMMARISED.items()
        for name, offset in _SUMMARY_NAMES.items()
    },
    "cor.mean": COR_MEAN,
    "cor.sd": COR_SD,
    "cor_mean": SIGNED_COR,
    "skewness.mean": SKEWNESS,
    "skewness_mean": SKEWNESS,
    "kurtosis.mean": KURTOSIS,
    "kurtosis_mean": KURTOSIS,
    "attr_ent.mean": ENTROPY,
    "mut_inf.mean": INFORMATION,
    "mut_inf_mean": INFORMATION,
    "mut_inf.max": TOP_INFORMATION,
    "mut_inf_max": TOP_INFORMATION,
    "nr_bin": BINARY,
    "leaves": LEAVES,
    "nodes_per_inst": SPLITS_PER_ROW,
    "height": HEIGHT,
    "width": WIDTH,
    "leaves_per_class.sd": CLASS_SHARE_SD,
    "leaves_corrob.max": LARGEST_LEAF,
    "var_importance.max": TOP_IMPORTANCE,
    "class_ent": CLASS_ENTROPY,
    "class_entropy": CLASS_ENTROPY,
}
# With its offset added, each of these is inversely proportional to the mean information.
_RATIOS = {"eq_num_attr": 0, "ns_ratio": 1}
# Inside its range a feature may drift, but an operator should still prefer not to push it far.
_INSIDE_RANGE = 0.1
_LEAST_INFORMATION = 1e-4


@dataclass(frozen=True, slots=True)
class Needs:
    """Near a table, the cost of changing the quantities by ``step`` is ``weight @ (step - change)**2``.

    `other` is the rest of the table's cost, which no quantity explains.
    """

    change: Floats
    weight: Floats
    other: float

    @property
    def cost(self) -> Floats:
        return self.weight * self.change**2


UNKNOWN = Needs(np.zeros(COUNT), np.zeros(COUNT), 1.0)
"""The needs of a table that has no residuals."""


class Aims:
    """A target in terms of the quantities. `goal` is NaN, and `weight` 0, where it says nothing."""

    def __init__(self, target: Target | None, rows: int) -> None:
        self.goal, self.weight = np.full(COUNT, np.nan), np.zeros(COUNT)
        self._target = target
        if target is None:
            return
        # Both sets have a feature named `nodes`, and only the paper's counts the leaves too.
        known = _QUANTITY_OF | ({"nodes": NODES} if "height" in target.names else {})
        names = [name for name in target.names if name in known]
        units = np.array([np.log2(rows) if name == "class_entropy" else 1.0 for name in names])
        self._features = np.array([target.names.index(name) for name in names], dtype=int)
        self._quantities = np.array([known[name] for name in names], dtype=int)
        self._sigmas = target.sigmas[self._features] * units
        self._ranged = self._quantities[(target.low < target.high)[self._features]]
        self._ratios = [
            (target.names.index(name), offset) for name, offset in _RATIOS.items() if name in target.names
        ]
        self._explained = target.weights * [name in known or name in _RATIOS for name in target.names]
        self.goal[self._quantities] = (target.low + target.high)[self._features] / 2 * units
        self.weight[self._quantities] = target.weights[self._features] / self._sigmas**2
        if "kurtosis_mean" in target.names:
            self.goal[KURTOSIS] -= 3
        if np.isnan(self.goal[INFORMATION]) and target.values.get("eq_num_attr", 0) > 0:
            self.goal[INFORMATION] = self.goal_or(CLASS_ENTROPY, 1) / target.values["eq_num_attr"]

    def goal_or(self, quantity: int, default: float) -> float:
        return default if np.isnan(self.goal[quantity]) else float(self.goal[quantity])

    def needs(self, score: Score | None) -> Needs:
        """What a scored table lacks, if the fitness gave residuals of this target."""
        if self._target is None or score is None or score.residuals is None or score.features is None:
            return UNKNOWN
        if len(score.residuals) != len(self._explained):
            return UNKNOWN
        change, weight = np.zeros(COUNT), self.weight.copy()
        change[self._quantities] = -score.residuals[self._features] * self._sigmas
        if len(self._ranged) > 0:
            weight[self._ranged[change[self._ranged] == 0]] *= _INSIDE_RANGE
        if self._ratios and hasattr(score.details, "information"):
            information = max(
                score.details.information.sum() / len(score.details.information), _LEAST_INFORMATION
            )
            pull = weight[INFORMATION] * change[INFORMATION]
            for stiffness, step in self._pulls_of_ratios(
                self._target, score.features, score.residuals, information
            ):
                weight[INFORMATION] += stiffness
                pull += stiffness * step
            change[INFORMATION] = pull / (weight[INFORMATION] or 1)
        return Needs(change, weight, max(score.cost - float(score.residuals**2 @ self._explained), 0.0))

    def _pulls_of_ratios(
        self, target: Target, features: Floats, residuals: Floats, information: float
    ) -> Iterator[tuple[float, float]]:
        """For each ratio, a weight on the mean information and the change of it that would meet the ratio."""
        for index, offset in self._ratios:
            now = features[index] + offset
            wanted = now - residuals[index] * target.sigmas[index]
            if now > 0 and wanted > 0:
                stiffness = target.weights[index] * (wanted / information / target.sigmas[index]) ** 2
                yield stiffness, information * (now / wanted - 1)
