"""scikit-learn's regressors by their short names, and their scores."""

from typing import Any

import numpy as np

from ndse.core.dataset import Dataset, Floats, Ints
from ndse.learners.estimators import Preset, make_estimator, on_standard_columns

_MOST_STRATA, _LEAST_STRATUM_ROWS = 10, 10


def _on_standard_label(regressor: Any) -> Any:
    """An SVM's margin and cost are in the label's units."""
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.preprocessing import StandardScaler

    return TransformedTargetRegressor(on_standard_columns(regressor), transformer=StandardScaler(), check_inverse=False)


PRESETS: dict[str, Preset] = {
    "linear": ("linear_model.Ridge", {}, on_standard_columns),
    "knn": ("neighbors.KNeighborsRegressor", {}, on_standard_columns),
    "tree": ("tree.DecisionTreeRegressor", {}, None),
    "svm": ("svm.SVR", {"kernel": "linear"}, _on_standard_label),
    "rbf": ("svm.SVR", {}, _on_standard_label),
    "forest": ("ensemble.RandomForestRegressor", {"n_estimators": 30, "max_features": 0.4}, None),
    "boosting": ("ensemble.GradientBoostingRegressor", {"n_estimators": 50, "max_features": 0.4}, None),
}


def make_regressor(choice: Any, seed: int | None = 0) -> Any:
    """An unfitted regressor, from what `make_estimator` takes."""
    return make_estimator(choice, seed, "regressor", PRESETS)


def r2(predicted: Floats, y: Floats) -> Floats:
    """The share of the variance of `y` that predictions, along their last axis, explain."""
    if not np.isfinite(predicted).all():
        raise ValueError("Its predictions are not numbers.")
    return np.asarray(1 - np.square(predicted - y).mean(axis=-1) / y.var())


def r2_scorer(fitted: Any, X: Floats, y: Floats) -> float:
    return float(r2(np.ravel(fitted.predict(X)), y))


def label_strata(dataset: Dataset) -> Ints:
    """Equal shares of the rows by their label, so that every fold spans its range.

    >>> label_strata(Dataset(np.zeros((20, 1)), -np.arange(20.0), task="regression"))[::5]
    array([1, 1, 0, 0])
    """
    rows = len(dataset.y)
    count = min(max(rows // _LEAST_STRATUM_ROWS, 1), _MOST_STRATA)
    return dataset.y.argsort(kind="stable").argsort() * count // rows
