"""The plane in which a model's label is easiest to see."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ndse.analysis.projection import principal_plane
from ndse.core.dataset import Dataset, Floats
from ndse.learners.estimators import without_warnings
from ndse.models.model import Model
from ndse.store.layout import Record

_ROWS, _SHOWN_ROWS, _LEADING_COLUMNS, _NEIGHBOURS = 800, 240, 5, 12
# Columns are easier to read than mixtures of them.
_COLUMNS_FIRST = 0.03
_MOST_JITTERED_VALUES = 20


def view_of(model: Model) -> Record:
    """Some fresh rows in two ``axes``, as ``x``, ``y`` and ``label``."""
    rng = np.random.default_rng(0)
    data = model.draw(_ROWS, rng)
    outcomes = data.y[:, None] if data.task == "regression" else np.eye(len(data.class_counts))[data.y]
    outcomes = outcomes - outcomes.mean(axis=0)
    with without_warnings():
        planes = list(_planes(data, outcomes))
        axes, points, _ = max(planes, key=lambda plane: _clarity(plane[1], outcomes) + plane[2])
    x, y = ([float(f"{one:.5g}") for one in _jittered(values, rng)[:_SHOWN_ROWS]] for values in points.T)
    return {"axes": axes, "x": x, "y": y, "label": data.y[:_SHOWN_ROWS].round(2)}


def _planes(data: Dataset, outcomes: Floats) -> Iterator[tuple[list[str], Floats, float]]:
    """Each candidate's axes, points and head start."""
    from sklearn.ensemble import ExtraTreesRegressor

    X, names = data.X, [column.name for column in data.full_schema.columns]
    if len(names) == 1:
        yield [names[0], "label"], np.column_stack([X, data.y]), 0
        return
    standard = _standard(X)
    forest = ExtraTreesRegressor(12, max_features=0.5, min_samples_leaf=8, random_state=0)
    importance = forest.fit(standard, outcomes.squeeze()).feature_importances_
    for pair in combinations(sorted(np.argsort(-importance)[:_LEADING_COLUMNS].tolist()), 2):
        yield [names[at] for at in pair], X[:, pair], _COLUMNS_FIRST
    if len(names) == 2:
        return
    # Fitted to the rows that are not shown, or a wide table's classes would look further apart than they are.
    slopes = np.linalg.lstsq(standard[_SHOWN_ROWS:], outcomes[_SHOWN_ROWS:, -1], rcond=1e-6)[0]
    mixtures = {
        "best linear direction": standard @ slopes,
        "first principal component": standard @ principal_plane(standard)[1][:, 0],
        "distance from the centre": np.linalg.norm(standard, axis=1),
    }
    for first, second in combinations(mixtures, 2):
        yield [first, second], np.column_stack([mixtures[first], mixtures[second]]), 0


def _clarity(points: Floats, outcomes: Floats) -> float:
    """The share of the label's variance, in the rows that are shown, that their neighbours among the others explain."""
    from scipy.spatial import KDTree

    points, shown = _standard(points), outcomes[:_SHOWN_ROWS]
    neighbours = KDTree(points[_SHOWN_ROWS:]).query(points[:_SHOWN_ROWS], _NEIGHBOURS)[1]
    return float(1 - np.square(outcomes[_SHOWN_ROWS:][neighbours].mean(axis=1) - shown).sum() / np.square(shown).sum())


def _standard(X: Floats) -> Floats:
    """An outlier counts for no more than a value far out."""
    low, middle, high = np.quantile(X, [0.02, 0.5, 0.98], axis=0)
    return np.asarray((4 * (X - middle) / np.where(high > low, high - low, 1)).clip(-5, 5))


def _jittered(values: Floats, rng: np.random.Generator) -> Floats:
    """Rows that share one of a few values would hide each other."""
    levels = np.unique(values)
    if not 1 < len(levels) <= _MOST_JITTERED_VALUES:
        return values
    return np.asarray(values + np.diff(levels).min() * rng.uniform(-0.25, 0.25, len(values)))
