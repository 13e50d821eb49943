"""Predicting each classifier's AUROC from a dataset's features."""

from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Floats


@dataclass(frozen=True, eq=False)
class Examples:
    """Datasets to learn from: `features` is (datasets, features) and `scores` (datasets, classifiers)."""

    features: Floats
    scores: Floats


def predict(real: Examples, synthetic: Examples | None, features: Floats) -> Floats:
    centre, spread = np.median(real.features, axis=0), real.features.std(axis=0)
    spread[spread < 1e-9] = np.inf
    X = real.features if synthetic is None else np.vstack([real.features, synthetic.features])
    Y = real.scores if synthetic is None else np.vstack([real.scores, synthetic.scores])
    X, T = (np.arcsinh((one - centre) / spread) for one in (X, features))
    mean = real.scores.mean(axis=0)
    weights = np.linalg.solve(X.T @ X + 5 * np.eye(X.shape[1]), X.T @ (Y - mean))
    return np.clip(mean + T @ weights, 0, 1)
