"""The properties of a table that operators know how to move, and the features that measure them.

Each `FeatureSpec` says which quantity it measures, so an operator serves every feature set that has some of its own.
Kernels index arrays with the numbers here, and Numba's cache must be cleared when they change.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from metafeatures.jit import kernel, lean_kernel
from metafeatures.pymfe_names import KINDS
from metafeatures.spec import FeatureSpec
from ndse.core.dataset import Flags, Floats, Ints
from ndse.core.protocols import Score
from ndse.core.target import Target
from ndse.guided.emphasis import Emphasis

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
"""All that no quantity explains. An operator that declares it is a general one."""

_SUMMARY_NAMES = {"mean": MEAN, "sd": SD, "dev": DEV, "min": MIN, "max": MAX}
_SUMMARISED = {
    "leaves_branch.": DEPTHS,
    "nodes_per_level.": LEVELS,
    "nodes_repeated.": USED_COLUMNS,
    "splits_per_level.": ALL_LEVELS,
    "splits_per_column.": ALL_COLUMNS,
    "class_leaves.": CLASSES,
}
_QUANTITY_OF = {
    **{stem + name: first + offset for stem, first in _SUMMARISED.items() for name, offset in _SUMMARY_NAMES.items()},
    "cor.mean": COR_MEAN,
    "cor.sd": COR_SD,
    "signed_cor.mean": SIGNED_COR,
    "skewness.mean": SKEWNESS,
    "kurtosis.mean": KURTOSIS,
    "raw_kurtosis.mean": KURTOSIS,
    "attr_ent.mean": ENTROPY,
    "mut_inf.mean": INFORMATION,
    "mut_inf.max": TOP_INFORMATION,
    "nr_bin": BINARY,
    "normalised_bin_ent.mean": BIN_ENTROPY,
    "auroc_linear": LINEAR,
    "auroc_radial": RADIAL,
    "auroc_bayes": BAYES,
    "auroc_tree": SHALLOW_TREE,
    "auroc_neighbours": NEIGHBOURS,
    "leaves": LEAVES,
    "nodes_and_leaves": NODES,
    "nodes_per_inst": SPLITS_PER_ROW,
    "height": HEIGHT,
    "width": WIDTH,
    "leaves_per_class.sd": CLASS_SHARE_SD,
    "leaves_corrob.max": LARGEST_LEAF,
    "var_importance.max": TOP_IMPORTANCE,
    "class_ent": CLASS_ENTROPY,
    "normalised_class_ent": CLASS_ENTROPY,
}
# These are inversely proportional to the mean information, the last two once 1 is added.
# The last is best met through its numerator, the entropy of the bins.
_INVERSE, _INVERSE_PLUS_ONE, _BINS_OVER_INFORMATION = -1, -2, -3
_RATIOS = {"eq_num_attr": _INVERSE, "ns_ratio": _INVERSE_PLUS_ONE, "binned_ns_ratio": _BINS_OVER_INFORMATION}
_OVER_LOG_ROWS = ("normalised_class_ent", "normalised_bin_ent.mean")
_OF_COLUMNS = (
    *("min", "max", "mean", "median", "t_mean", "g_mean", "h_mean", "range", "sd", "var", "iq_range", "mad"),
    *("eigenvalues", "cov", "skewness", "kurtosis", "attr_ent", "sparsity", "nr_outliers", "nr_norm", *KINDS),
)
OF_POSITIVE_VALUES = ("g_mean", "h_mean")
_NO_INFORMATION = np.empty(0)
# Inside its range a feature may drift, but an operator should still prefer not to push it far.
_INSIDE_RANGE = 0.1
_LEAST_INFORMATION = 1e-4
# So many features, as pymfe's defaults are, pin a table down themselves. They leave the prior little to decide.
_MANY_FEATURES = 60


def is_of_columns(name: str) -> bool:
    """Whether a feature needs columns in their own units or kinds, which the plain marginal library lacks."""
    measure, _, summary = name.partition(".")
    is_solved = name not in _QUANTITY_OF and measure in _OF_COLUMNS and summary in ("", "mean", "sd")
    return is_solved or measure in OF_POSITIVE_VALUES


class Needs(NamedTuple):
    """Near a table, the cost of changing the quantities by ``step`` is ``weight @ (step - change)**2``.

    `costs` are the terms of that sum before any step, then at `OTHER` all that no quantity explains, and then
    the cost of each feature that has no quantity. `steps` is the change that each feature needs, in its own units.
    """

    change: Floats
    weight: Floats
    costs: Floats
    steps: Floats
    tree_cost: float


class Goals:
    """A target in terms of the quantities. `goal` is NaN, and `weight` 0, where it says nothing."""

    def __init__(self, target: Target | None, specs: Sequence[FeatureSpec], rows: int) -> None:
        self.specs, self._target = specs, target
        self.places = {name: place for place, spec in enumerate(specs) for name in (spec.quantity, spec.name)}
        self.has_supervised_bins = any(spec.reads("supervised_bins") for spec in specs)
        self.has_units = any(is_of_columns(spec.quantity) for spec in specs)
        self.is_detailed = len(specs) > _MANY_FEATURES
        self.goal, self.weight = np.full(COUNT, np.nan), np.zeros(COUNT)
        self._roles = np.array([(_QUANTITY_OF | _RATIOS).get(spec.quantity, OTHER) for spec in specs], np.int64)
        unexplained = 1.0 * (np.arange(OTHER + 1 + len(specs)) == OTHER)
        self._unknown = Needs(np.zeros(COUNT), np.zeros(COUNT), unexplained, np.zeros(len(specs)), 0.0)
        self.emphasis = Emphasis(np.empty(0) if target is None else np.array(target.weights, float))
        if target is not None:
            self._take(target, np.array([np.log2(rows) if spec.quantity in _OVER_LOG_ROWS else 1.0 for spec in specs]))

    def _take(self, target: Target, units: Floats) -> None:
        self._scales = np.array([target.sigmas * units, target.low < target.high])
        self.bounds, self.sigmas = np.array([target.low, target.high]), target.sigmas
        direct = (self._roles >= 0) & (self._roles < OTHER)
        self.goal[self._roles[direct]] = ((target.low + target.high) / 2 * units)[direct]
        self.weight[self._roles[direct]] = (target.weights / (target.sigmas * units) ** 2)[direct]
        if "raw_kurtosis.mean" in self.places:
            self.goal[KURTOSIS] -= 3
        if np.isnan(self.goal[INFORMATION]) and self.value("eq_num_attr", 0) > 0:
            self.goal[INFORMATION] = self.goal_or(CLASS_ENTROPY, 1) / self.value("eq_num_attr", 0)

    def goal_or(self, quantity: int, default: float) -> float:
        return default if np.isnan(self.goal[quantity]) else float(self.goal[quantity])

    def value(self, name: str, default: float) -> float:
        """The wanted value of a feature, given by its name or its quantity's."""
        if self._target is None or name not in self.places:
            return default
        return self._target.values[self._target.names[self.places[name]]]

    def nominal_columns(self, width: int) -> int:
        """How many of a table's columns should be nominal."""
        counts = (
            self.value("nr_cat", np.nan),
            width - self.value("nr_num", np.nan),
            width - width / (1 + self.value("cat_to_num", np.nan)),
            width / (1 + self.value("num_to_cat", np.nan)),
        )
        count = next((count for count in counts if not np.isnan(count)), 0)
        return min(max(int(count + 0.5), "num_to_cat" in self.places), width)

    def reach(self, moves: Collection[str | int]) -> Flags:
        """The parts of `Needs.costs` that lie in these quantities, groups and features."""
        reached = np.zeros(OTHER + 1 + len(self.specs), bool)
        reached[[quantity for quantity in moves if isinstance(quantity, int)]] = True
        reached[self._parts()[[not {one.name, one.quantity, one.group}.isdisjoint(moves) for one in self.specs]]] = True
        return reached

    def mark_movable(self, reached: Flags) -> None:
        """Only the features in these parts of the cost are worth any emphasis."""
        self.emphasis.movable = reached[self._parts()].astype(float)

    def _parts(self) -> Ints:
        """Each feature's place in `Needs.costs`."""
        own, roles = OTHER + 1 + np.arange(len(self.specs)), self._roles
        return np.select(
            [roles == OTHER, roles == _BINS_OVER_INFORMATION, roles < 0], [own, BIN_ENTROPY, INFORMATION], roles
        )

    def needs(self, score: Score | None, information: Floats | None) -> Needs:
        """What a scored table lacks, if the fitness gave residuals of this target."""
        if self._target is None or score is None or score.residuals is None or score.features is None:
            return self._unknown
        if not len(score.residuals) == len(score.features) == len(self._roles):
            return self._unknown
        features, residuals = np.asarray(score.features, float), np.asarray(score.residuals, float)
        room = self.emphasis.cost(score) - score.floor
        information = _NO_INFORMATION if information is None else information
        return Needs._make(
            _needs(self._roles, self._scales, self.emphasis.weights, features, residuals, information, room)
        )


@kernel
def _needs(
    roles: Ints, scales: Floats, weights: Floats, features: Floats, residuals: Floats, information: Floats, cost: float
) -> tuple[Floats, Floats, Floats, Floats, float]:
    """`roles` is each feature's quantity. `scales` holds its sigma, and whether it has a range."""
    pull, weight, costs = np.zeros(COUNT), np.zeros(COUNT), np.zeros(OTHER + 1 + len(roles))
    steps = np.zeros(len(roles))
    mean_information = 0.0
    for value in information:
        mean_information += value / len(information)
    for index in range(len(roles)):
        quantity, sigma, residual = roles[index], scales[0, index], residuals[index]
        step, stiffness = -residual * sigma, weights[index] / sigma**2
        steps[index] = step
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
        else:
            costs[OTHER + 1 + index] = weights[index] * residual**2
    tree_cost = 0.0
    for quantity in range(COUNT):
        if weight[quantity] > 0:
            pull[quantity] /= weight[quantity]
        costs[quantity] = weight[quantity] * pull[quantity] ** 2
        tree_cost += costs[quantity] * (quantity >= LEAVES)
    # The general operators keep a little, so that one always applies.
    costs[OTHER] = max(cost, 1e-100)
    return pull, weight, costs, steps, tree_cost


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
