"""The properties of a table that operators know how to move, and the features that measure them.

Operators see a target only as these quantities, so they serve every feature set that has some of them.
Kernels index arrays with the numbers here, and Numba's cache must be cleared when they change.
"""

from typing import NamedTuple

import numpy as np

from metafeatures.jit import kernel, lean_kernel
from metafeatures.names import LANDMARKERS
from ndse.core.dataset import Floats, Ints
from ndse.core.protocols import Score
from ndse.core.target import Target
from ndse.methods.guided.emphasis import Emphasis

COR_MEAN, COR_SD, SIGNED_COR, SKEWNESS, KURTOSIS, ENTROPY, INFORMATION, TOP_INFORMATION, BINARY = range(9)
# The mean entropy of supervised bins, which follows from how the classes lie along each column.
BIN_ENTROPY = 9
LANDMARKS = LINEAR, RADIAL, BAYES, SHALLOW_TREE, NEIGHBOURS = range(10, 15)
# The tree's quantities start here. Each of the summarised ones takes SUMMARIES places.
LEAVES, NODES, SPLITS_PER_ROW, HEIGHT, WIDTH, CLASS_SHARE_SD, LARGEST_LEAF, TOP_IMPORTANCE, CLASS_ENTROPY = range(
    15, 24
)
MEAN, SD, DEV, MIN, MAX, SUMMARIES = range(6)
DEPTHS, LEVELS, ALL_LEVELS, USED_COLUMNS, ALL_COLUMNS, CLASSES, COUNT = range(24, 24 + 7 * SUMMARIES, SUMMARIES)
OTHER = COUNT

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
    **{stem + name: first + offset for stem, first in _SUMMARISED.items() for name, offset in _SUMMARY_NAMES.items()},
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
    "attr_entropy_mean": BIN_ENTROPY,
    **dict(zip(LANDMARKERS, LANDMARKS, strict=True)),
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
# These are inversely proportional to the mean information, the last two once 1 is added.
# The last is best met through its numerator, the entropy of the bins.
_INVERSE, _INVERSE_PLUS_ONE, _BINS_OVER_INFORMATION = -1, -2, -3
_RATIOS = {"eq_num_attr": _INVERSE, "ns_ratio": _INVERSE_PLUS_ONE, "noise_signal": _BINS_OVER_INFORMATION}
_ON_SUPERVISED_BINS = {"attr_entropy_mean", "mut_inf_mean", "mut_inf_max", "noise_signal"}
_OVER_LOG_ROWS = ("class_entropy", "attr_entropy_mean")
_NO_INFORMATION = np.empty(0)
# Inside its range a feature may drift, but an operator should still prefer not to push it far.
_INSIDE_RANGE = 0.1
_LEAST_INFORMATION = 1e-4
# A larger miss in the columns' statistics needs more than small steps.
_MOST_MENDABLE = 1.0


class Needs(NamedTuple):
    """Near a table, the cost of changing the quantities by ``step`` is ``weight @ (step - change)**2``.

    `costs` are the terms of that sum before any step, and one more at `OTHER` for what no quantity explains.
    """

    change: Floats
    weight: Floats
    costs: Floats
    tree_cost: float


UNKNOWN = Needs(np.zeros(COUNT), np.zeros(COUNT), np.eye(COUNT + 1)[OTHER], 0.0)
"""The needs of a table that has no residuals."""


class Aims:
    """A target in terms of the quantities. `goal` is NaN, and `weight` 0, where it says nothing."""

    def __init__(self, target: Target | None, rows: int) -> None:
        self.goal, self.weight = np.full(COUNT, np.nan), np.zeros(COUNT)
        self._target = target
        self.has_supervised_bins = target is not None and not _ON_SUPERVISED_BINS.isdisjoint(target.names)
        if target is None:
            self.emphasis = Emphasis(np.empty(0), np.empty(0))
            return
        # Both sets have a feature named `nodes`, and only the paper's counts the leaves too.
        known = _QUANTITY_OF | ({"nodes": NODES} if "height" in target.names else {})
        self._roles = np.array([known.get(name, _RATIOS.get(name, OTHER)) for name in target.names])
        units = np.array([np.log2(rows) if name in _OVER_LOG_ROWS else 1.0 for name in target.names])
        self._scales = np.array([target.sigmas * units, target.low < target.high])
        self.emphasis = Emphasis(np.array(target.weights, float), 1.0 * (self._roles != OTHER))
        self._mendable = target.weights * ((self._roles < BINARY) & ~np.isin(target.names, list(_ON_SUPERVISED_BINS)))
        direct = (self._roles >= 0) & (self._roles < OTHER)
        self.goal[self._roles[direct]] = ((target.low + target.high) / 2 * units)[direct]
        self.weight[self._roles[direct]] = (target.weights / (target.sigmas * units) ** 2)[direct]
        if "kurtosis_mean" in target.names:
            self.goal[KURTOSIS] -= 3
        if np.isnan(self.goal[INFORMATION]) and target.values.get("eq_num_attr", 0) > 0:
            self.goal[INFORMATION] = self.goal_or(CLASS_ENTROPY, 1) / target.values["eq_num_attr"]

    def goal_or(self, quantity: int, default: float) -> float:
        return default if np.isnan(self.goal[quantity]) else float(self.goal[quantity])

    def mendable(self, score: Score) -> float:
        """The part of a cost that lies in the columns' statistics, which can be mended without harm to the tree."""
        if self._target is None or score.residuals is None or len(score.residuals) != len(self._roles):
            return 0.0
        return min(float(np.square(score.residuals).dot(self._mendable)), _MOST_MENDABLE)

    def needs(self, score: Score | None) -> Needs:
        """What a scored table lacks, if the fitness gave residuals of this target."""
        if self._target is None or score is None or score.residuals is None or score.features is None:
            return UNKNOWN
        if not len(score.residuals) == len(score.features) == len(self._roles):
            return UNKNOWN
        information = getattr(score.details, "information", _NO_INFORMATION)
        features, residuals = np.asarray(score.features, float), np.asarray(score.residuals, float)
        room = self.emphasis.cost(score) - score.floor
        return Needs._make(
            _needs(self._roles, self._scales, self.emphasis.weights, features, residuals, information, room)
        )


@kernel
def _needs(
    roles: Ints, scales: Floats, weights: Floats, features: Floats, residuals: Floats, information: Floats, cost: float
) -> tuple[Floats, Floats, Floats, float]:
    """`roles` is each feature's quantity. `scales` holds its sigma, and whether it has a range."""
    pull, weight, costs = np.zeros(COUNT), np.zeros(COUNT), np.zeros(COUNT + 1)
    mean_information = 0.0
    for value in information:
        mean_information += value / len(information)
    for index in range(len(roles)):
        quantity, sigma, residual = roles[index], scales[0, index], residuals[index]
        step, stiffness = -residual * sigma, weights[index] / sigma**2
        if quantity == _BINS_OVER_INFORMATION:
            rate = max(mean_information, _LEAST_INFORMATION)
            quantity, step, stiffness = BIN_ENTROPY, step * rate, stiffness / rate**2
        elif quantity < 0:
            now = features[index] + (quantity == _INVERSE_PLUS_ONE)
            quantity, step, stiffness = _as_information(now, now + step, stiffness, mean_information)
        if quantity != OTHER:
            stiffness *= _INSIDE_RANGE if scales[1, index] and residual == 0 else 1.0
            pull[quantity] += stiffness * step
            weight[quantity] += stiffness
            cost -= weights[index] * residual**2
    tree_cost = 0.0
    for quantity in range(COUNT):
        if weight[quantity] > 0:
            pull[quantity] /= weight[quantity]
        costs[quantity] = weight[quantity] * pull[quantity] ** 2
        tree_cost += costs[quantity] * (quantity >= LEAVES)
    costs[OTHER] = max(cost, 0.0)
    return pull, weight, costs, tree_cost


@lean_kernel
def _as_information(now: float, wanted: float, stiffness: float, information: float) -> tuple[int, float, float]:
    """A ratio that is inversely proportional to the mean information, as a step in that and its stiffness."""
    if now <= 0 or wanted <= 0 or information <= 0:
        return OTHER, 0.0, 0.0
    return (
        INFORMATION,
        information * (now / wanted - 1),
        stiffness * (wanted / max(information, _LEAST_INFORMATION)) ** 2,
    )
