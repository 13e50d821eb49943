"""scikit-learn's classifiers by their short names, and their scores."""

from typing import Any

import numpy as np

from ndse.core.dataset import Floats, Ints
from ndse.core.errors import InputError
from ndse.learners.estimators import Preset, make_estimator, name_of, on_standard_columns
from ndse.learners.roc import areas, grades_of

PRESETS: dict[str, Preset] = {
    "nb": ("naive_bayes.GaussianNB", {}, None),
    "knn": ("neighbors.KNeighborsClassifier", {}, on_standard_columns),
    "tree": ("tree.DecisionTreeClassifier", {}, None),
    "svm": ("svm.SVC", {"kernel": "linear"}, on_standard_columns),
    "logistic": ("linear_model.LogisticRegression", {}, on_standard_columns),
    "lda": ("discriminant_analysis.LinearDiscriminantAnalysis", {}, None),
    "forest": ("ensemble.RandomForestClassifier", {"n_estimators": 30}, None),
    "rbf": ("svm.SVC", {}, on_standard_columns),
    "boosting": ("ensemble.GradientBoostingClassifier", {"n_estimators": 30, "max_features": "sqrt"}, None),
}


def make_classifier(choice: Any, seed: int | None = 0) -> Any:
    """An unfitted classifier that gives scores, from what `make_estimator` takes."""
    classifier = make_estimator(choice, seed, "classifier", PRESETS)
    if not hasattr(classifier, "predict_proba") and not hasattr(classifier, "decision_function"):
        raise InputError(
            f"{name_of(choice)} gives no scores, which AUROC needs: it has neither predict_proba nor "
            "decision_function. Choose a classifier that has one."
        )
    return classifier


def scores_of(fitted: Any, X: Any) -> Floats:
    """Probabilities, or else decision values, as (outputs, rows). Two classes have one output."""
    score = fitted.predict_proba if hasattr(fitted, "predict_proba") else fitted.decision_function
    scores = np.asarray(score(X), dtype=np.float64).reshape(X.shape[0], -1).T
    classes = len(fitted.classes_)
    if classes > 2 and len(scores) != classes:
        raise InputError(
            f"{name_of(fitted)} gives {len(scores)} scores for {classes} classes. Set it to give one for each class."
        )
    return scores[-1:] if classes == 2 else scores


def auroc_scorer(fitted: Any, X: Floats, y: Ints) -> float:
    """The mean over the classes that were both trained on and tested, each against the rest. NaN if none was."""
    scores = scores_of(fitted, X)
    members = y == np.asarray(fitted.classes_)[-len(scores) :, None]
    present = members.any(axis=1)
    if not present.any():
        return np.nan
    return float(areas(grades_of(scores[present])[None], members[present].astype(np.int32)).mean())
