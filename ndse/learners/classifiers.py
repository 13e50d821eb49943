"""scikit-learn's classifiers by their short names, and their scores."""

from typing import Any

import numpy as np

from ndse.core.dataset import Floats, Ints
from ndse.core.errors import InputError
from ndse.learners.estimators import Preset, make_estimator, name_of, on_standard_columns, parts_of
from ndse.learners.roc import areas, grades_of

_SHAPE = "decision_function_shape"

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
    # A stack makes its default last learner, which gives probabilities, only when it is fitted.
    has_default_last = any(getattr(part, "final_estimator", False) is None for part in parts_of(classifier))
    if not (has_default_last or hasattr(classifier, "predict_proba") or hasattr(classifier, "decision_function")):
        raise InputError(
            f"{name_of(choice)} gives no scores, which AUROC needs: it has neither predict_proba nor "
            "decision_function. Choose a classifier that has one."
        )
    _score_by_class(classifier)
    return classifier


def _score_by_class(classifier: Any) -> None:
    """Have SVMs score each class, and not each pair. Three classes make three pairs, so no shape would tell them apart.

    The setting changes no prediction, but for the members of a stack, whose scores are another learner's columns.
    """
    for part in parts_of(classifier, skipping="estimators"):
        if isinstance(part, dict):
            shapes = {name: value for name, value in part.items() if str(name).endswith(_SHAPE) and "ovo" in value}
            part.update({name: "ovr" if isinstance(value, str) else ["ovr"] for name, value in shapes.items()})
        elif getattr(part, _SHAPE, None) == "ovo":
            setattr(part, _SHAPE, "ovr")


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
