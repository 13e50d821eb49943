"""The five landmarkers of the `behaviour` set. Their settings are part of its definition, and never change."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Floats, Ints, Singles
from metafeatures.context import Context, UndefinedError, classes, intermediate
from metafeatures.kernels.behaviour.auroc import aurocs
from metafeatures.kernels.behaviour.bayes import bayes_evidence
from metafeatures.kernels.behaviour.neighbours import neighbour_votes
from metafeatures.kernels.behaviour.points import Points, points_of, shuffled
from metafeatures.kernels.behaviour.ridge import radial_basis, ridge_predictions
from metafeatures.kernels.behaviour.trees import FOLDS, tree_votes
from metafeatures.spec import CLASSIFICATION, SHARE, specs_from

_LINEAR_PENALTY = 0.01
_RADIAL_PENALTY = 1.0
# Small tables are the noisiest and the cheapest to measure, so they get more centres and more repeats.
_LEAST_CENTRES, _ALL_CENTRES_UP_TO = 20, 120
_LEAST_REPEATS, _MOST_REPEATS, _REPEATED_POINTS = 3, 12, 1000


class TrainingSet(NamedTuple):
    """What the landmarkers learn from, as (classes, points). Of two classes, only the second is there."""

    points: Points
    mass: Floats
    shares: Floats
    targets: Floats


class Standings(NamedTuple):
    """For each landmarker, class and point, the share of the rows that it thinks less likely to have that class."""

    aurocs: Floats
    shares: Floats
    rows: Ints


def training_set(context: Context) -> TrainingSet:
    codes, counts = context[classes]
    if len(counts) < 2:
        raise UndefinedError
    points = points_of(context.columns, context.moments.unit, context.order, codes, len(counts))
    mass = points.mass[1:] if len(counts) == 2 else points.mass
    shares = mass.sum(axis=1) / len(points.rows)
    return TrainingSet(points, mass, shares, mass - shares[:, None] * points.weight)


def predictions_by_values(context: Context) -> tuple[Floats, Floats]:
    points, _, _, targets = context[training_set]
    return ridge_landmarkers(points.scores, targets, points.weight)


def ridge_landmarkers(scores: Singles, targets: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The linear and radial predictions."""
    width, count = scores.shape
    linear = scores.astype(np.float64)
    centres = min(max(_ALL_CENTRES_UP_TO**3 // count**2, _LEAST_CENTRES), count)
    radial = radial_basis(scores, shuffled(count)[:centres])
    if centres < count:
        # The columns themselves stand in for the part of the kernel that the centres miss.
        radial = np.concatenate([radial, linear * ((1 - centres / count) / width) ** 0.5])
    return (
        ridge_predictions(linear, targets, weight, _LINEAR_PENALTY * count),
        ridge_predictions(radial, targets, weight, _RADIAL_PENALTY),
    )


@intermediate("ranks", "labels")
def predictions_by_ranks(context: Context) -> tuple[Floats, Floats, Floats]:
    """The Naive Bayes, tree and nearest-neighbour predictions."""
    points, _, shares, targets = context[training_set]
    votes, importance = tree_votes(points.bins, points.mass, folds(len(points.rows)))
    return (
        bayes_evidence(points.bins, targets, shares, points.weight),
        votes[-len(targets) :],
        neighbour_votes(points.ranks, importance, targets, points.weight),
    )


def predictions(context: Context) -> Floats:
    return np.array([*context[predictions_by_values], *context[predictions_by_ranks]])


def standings(context: Context) -> Standings:
    points, mass, _, _ = context[training_set]
    return Standings(*aurocs(context[predictions], mass, points.weight), points.rows)


def landmarks(context: Context) -> Floats:
    return context[standings].aurocs


@lru_cache(maxsize=16)
def folds(count: int) -> Ints:
    """Each point's fold in each repeat. Every three points in a row take the three folds in a fixed, random order."""
    repeats = min(max(_REPEATED_POINTS // count, _LEAST_REPEATS), _MOST_REPEATS)
    keys = np.random.RandomState(0).random_sample((-(-count // FOLDS), _MOST_REPEATS, FOLDS))[:, :repeats]
    return np.ascontiguousarray(keys.argsort().transpose(1, 0, 2).reshape(repeats, -1)[:, :count])


LANDMARKERS = specs_from(
    landmarks,
    {f"auroc_{learner}": {} for learner in ("linear", "radial", "bayes", "tree", "neighbours")},
    group="landmarking",
    range=SHARE,
    tasks=CLASSIFICATION,
    needs=(standings,),
    reference="behaviour",
)
