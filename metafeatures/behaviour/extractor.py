"""The `behaviour` set as an extractor. Its settings are part of the set's definition, and never change."""

import math
from collections import deque
from dataclasses import dataclass, fields
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from metafeatures.arrays import Floats, Ints
from metafeatures.behaviour.auroc import aurocs
from metafeatures.behaviour.bayes import bayes_evidence
from metafeatures.behaviour.neighbours import neighbour_votes
from metafeatures.behaviour.points import Points, points_of, shuffled
from metafeatures.behaviour.ridge import radial_basis, ridge_predictions
from metafeatures.behaviour.trees import FOLDS, tree_votes
from metafeatures.core import CoreExtractor, Measurement, Tracker
from metafeatures.kernels.tree import Tree
from metafeatures.names import CORE, LANDMARKERS

_LINEAR_PENALTY = 0.01
_RADIAL_PENALTY = 1.0
# Small tables are the noisiest and the cheapest to measure, so they get more centres and more repeats.
_LEAST_CENTRES, _ALL_CENTRES_UP_TO = 20, 120
_LEAST_REPEATS, _MOST_REPEATS, _REPEATED_POINTS = 3, 12, 1000
_REMEMBERED = 16
_CORE_FIELDS = [field.name for field in fields(Measurement)][1:]


@dataclass(slots=True, eq=False)
class Behaviour(Measurement):
    """The `behaviour` vector of a table, with the parts of its `core` measurement and these.

    `predictions` and `standings` are (landmarkers, classes, points). Of two classes, only the second is there.
    A standing is the share of the rows that the landmarker thinks less likely to have that class.
    """

    points: Points | None = None
    predictions: Floats | None = None
    standings: Floats | None = None


class BehaviourExtractor:
    """The `core` set, and the AUROC of five landmarkers on rows that they have not seen.

    Parameters
    ----------
    tree_seed : int
        Breaks ties in the tree of the `core` features. The landmarkers do not depend on it.
    """

    set_name = "behaviour"
    names = (*CORE, *LANDMARKERS)
    groups = (*CORE.values(), *("landmarking",) * len(LANDMARKERS))

    def __init__(self, *, tree_seed: int = 0) -> None:
        self.tree_seed = tree_seed

    def __call__(self, X: ArrayLike, y: ArrayLike) -> Floats:
        return self.measure(X, y).values

    def measure(self, X: ArrayLike, y: ArrayLike) -> Behaviour:
        """The vector and its parts."""
        return _with_landmarks(CoreExtractor(tree_seed=self.tree_seed).measure(X, y))

    def tracker(self) -> "BehaviourTracker":
        """A `measure` for one search, which reuses what a table shares with the ones before it."""
        return BehaviourTracker(self.tree_seed)


class BehaviourTracker:
    """Measures only what changed, with the same bits as a fresh measurement."""

    def __init__(self, tree_seed: int) -> None:
        self._core = Tracker(tree_seed)
        self._recent: deque[tuple[Tree, Floats | None]] = deque(maxlen=_REMEMBERED)

    def __call__(self, X: ArrayLike, y: ArrayLike) -> Behaviour:
        table = self._core(X, y)
        # The tree is handed on only while every rank and label stays the same.
        same_ranks = next((predictions for tree, predictions in self._recent if tree is table.tree), None)
        behaviour = _with_landmarks(table, same_ranks)
        self._recent.append((table.tree, behaviour.predictions))
        return behaviour


def _with_landmarks(table: Measurement, same_ranks: Floats | None = None) -> Behaviour:
    """`same_ranks` are the predictions for a table with the same ranks and labels, if one is known."""
    parts = {name: getattr(table, name) for name in _CORE_FIELDS}
    classes = int(table.y.max()) + 1
    # A gap or an infinity leaves the tree's features undefined too.
    if classes < 2 or math.isnan(table.values[-1]):
        return Behaviour(np.append(table.values, [np.nan] * len(LANDMARKERS)), **parts)
    points = points_of(table, classes)
    mass = points.mass[1:] if classes == 2 else points.mass
    shares = mass.sum(axis=1) / len(points.rows)
    targets = mass - shares[:, None] * points.weight
    by_ranks = _predict_by_ranks(points, targets, shares) if same_ranks is None else same_ranks[2:]
    predictions = np.array([*_predict_by_values(points, targets), *by_ranks])
    areas, standings = aurocs(predictions, mass, points.weight)
    values = np.concatenate([table.values, areas])
    return Behaviour(values, **parts, points=points, predictions=predictions, standings=standings)


def _predict_by_values(points: Points, targets: Floats) -> tuple[Floats, Floats]:
    """The linear and radial predictions."""
    (width, count), weight = points.scores.shape, points.weight
    linear = points.scores.astype(np.float64)
    centres = min(max(_ALL_CENTRES_UP_TO**3 // count**2, _LEAST_CENTRES), count)
    radial = radial_basis(points.scores, shuffled(count)[:centres])
    if centres < count:
        # The columns themselves stand in for the part of the kernel that the centres miss.
        radial = np.concatenate([radial, linear * ((1 - centres / count) / width) ** 0.5])
    return (
        ridge_predictions(linear, targets, weight, _LINEAR_PENALTY * count),
        ridge_predictions(radial, targets, weight, _RADIAL_PENALTY),
    )


def _predict_by_ranks(points: Points, targets: Floats, shares: Floats) -> tuple[Floats, Floats, Floats]:
    """The Naive Bayes, tree and nearest-neighbour predictions."""
    votes, importance = tree_votes(points.bins, points.mass, _folds(len(points.rows)))
    return (
        bayes_evidence(points.bins, targets, shares, points.weight),
        votes[-len(targets) :],
        neighbour_votes(points.ranks, importance, targets, points.weight),
    )


@lru_cache(maxsize=16)
def _folds(count: int) -> Ints:
    """Each point's fold in each repeat. Every three points in a row take the three folds in a fixed, random order."""
    repeats = min(max(_REPEATED_POINTS // count, _LEAST_REPEATS), _MOST_REPEATS)
    keys = np.random.RandomState(0).random_sample((-(-count // FOLDS), _MOST_REPEATS, FOLDS))[:, :repeats]
    return np.ascontiguousarray(keys.argsort().transpose(1, 0, 2).reshape(repeats, -1)[:, :count])
