"""All that differs between learning classes and learning numbers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from ndse.core.dataset import Dataset, Floats, Ints, Task
from ndse.learners import classifiers, fast, regressors
from ndse.learners.estimators import Preset


@dataclass(frozen=True)
class Learning:
    """One task's learners, score and folds.

    Attributes
    ----------
    kind : str
        What its estimators are called.
    metric, scoring : str
        The score's name in reports, and in scikit-learn. Its best value is 1.
    chance : float
        The score of a learner that has learnt nothing.
    portfolio : tuple of str
        The `presets` that a study compares by default.
    make : callable
        From a choice and a seed to an estimator that `score` can judge.
    score : callable
        From a fitted estimator, rows and their labels, as a scikit-learn scorer.
    strata : callable
        From a dataset to the groups of rows that its folds share out evenly.
    """

    kind: str
    metric: str
    scoring: str
    chance: float
    presets: Mapping[str, Preset]
    portfolio: tuple[str, ...]
    make: Callable[[Any, int | None], Any]
    score: Callable[[Any, Floats, Any], float]
    strata: Callable[[Dataset], Ints]
    fast_predictors: Mapping[str, fast.Predictor]
    fast_metrics: Mapping[str, fast.Metric]


LEARNING: dict[Task, Learning] = {
    "classification": Learning(
        kind="classifier",
        metric="AUROC",
        scoring="roc_auc",
        chance=0.5,
        presets=classifiers.PRESETS,
        portfolio=("nb", "knn", "tree", "logistic", "rbf", "forest"),
        make=classifiers.make_classifier,
        score=classifiers.auroc_scorer,
        strata=attrgetter("y"),
        fast_predictors=fast.CLASSIFIERS,
        fast_metrics=fast.CLASSIFICATION_METRICS,
    ),
    "regression": Learning(
        kind="regressor",
        metric="R2",
        scoring="r2",
        chance=0.0,
        presets=regressors.PRESETS,
        portfolio=("linear", "knn", "tree", "rbf", "forest", "boosting"),
        make=regressors.make_regressor,
        score=regressors.r2_scorer,
        strata=regressors.label_strata,
        fast_predictors=fast.REGRESSORS,
        fast_metrics=fast.REGRESSION_METRICS,
    ),
}
