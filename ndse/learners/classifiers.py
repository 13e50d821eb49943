"""scikit-learn's classifiers by their short names, and their scores."""

import math
import pkgutil
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from ndse.core.dataset import Dataset, Floats
from ndse.core.errors import InputError, nearest_names

# Each one's class in scikit-learn, its settings, and whether its columns are standardised first.
_PRESETS: dict[str, tuple[str, dict[str, Any], bool]] = {
    "nb": ("naive_bayes.GaussianNB", {}, False),
    "knn": ("neighbors.KNeighborsClassifier", {}, True),
    "tree": ("tree.DecisionTreeClassifier", {}, False),
    "svm": ("svm.SVC", {"kernel": "linear"}, True),
    "logistic": ("linear_model.LogisticRegression", {}, True),
    "lda": ("discriminant_analysis.LinearDiscriminantAnalysis", {}, False),
    "forest": ("ensemble.RandomForestClassifier", {"n_estimators": 30}, False),
    "rbf": ("svm.SVC", {}, True),
    "boosting": ("ensemble.GradientBoostingClassifier", {"n_estimators": 30, "max_features": "sqrt"}, False),
}
NAMES = tuple(_PRESETS)
_MOST_FIRST_FAILURES = 20

Outcome = TypeVar("Outcome")


def make_classifier(choice: Any, seed: int | None = 0) -> Any:
    """An unfitted classifier that gives scores, with `seed` wherever it has no seed of its own.

    `choice` is one of `NAMES`, the name of one of scikit-learn's classifier classes, or an estimator.
    """
    from sklearn.base import clone, is_classifier

    classifier = _named(choice) if isinstance(choice, str) else choice
    if isinstance(classifier, type) or not hasattr(classifier, "__sklearn_tags__") or not is_classifier(classifier):
        raise InputError(
            f"{choice!r} is not a classifier. Give one of {', '.join(NAMES)}, "
            "or a scikit-learn classifier such as DecisionTreeClassifier()."
        )
    if not hasattr(classifier, "predict_proba") and not hasattr(classifier, "decision_function"):
        raise InputError(
            f"{name_of(choice)} gives no scores, which AUROC needs: it has neither predict_proba nor "
            "decision_function. Choose a classifier that has one."
        )
    classifier = clone(classifier)
    if seed is None:
        return classifier
    unseeded = [
        name
        for name, value in classifier.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return classifier.set_params(**dict.fromkeys(unseeded, seed % 2**32))


def name_of(choice: Any) -> str:
    """What to call a classifier in messages and results."""
    return choice if isinstance(choice, str) else type(choice).__name__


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


@contextmanager
def without_warnings() -> Iterator[None]:
    """Random tables make a classifier warn thousands of times, of nothing that its user can act on."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


class FailureLimit:
    """A table that is singular to a classifier counts as invalid. Failing on all of them is an error."""

    def __init__(self, advice: str) -> None:
        self._advice = advice
        self._failures_left: float = _MOST_FIRST_FAILURES

    def attempt(self, measure: Callable[[Dataset], Outcome], dataset: Dataset) -> Outcome | None:
        try:
            outcome = measure(dataset)
        except InputError:
            raise
        except (ValueError, IndexError) as error:
            self._failures_left -= 1
            if self._failures_left > 0:
                return None
            cause = " ".join(str(error).split()).rstrip(".")
            raise InputError(
                f"A classifier fails on every table of {len(dataset.y)} rows: {cause}. {self._advice}"
            ) from error
        self._failures_left = math.inf
        return outcome


def _named(name: str) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.utils import all_estimators

    if name in _PRESETS:
        kind, settings, standardised = _PRESETS[name]
        classifier = pkgutil.resolve_name(f"sklearn.{kind}")(**settings)
        return make_pipeline(StandardScaler(), classifier) if standardised else classifier
    kinds = dict(all_estimators("classifier"))
    if name not in kinds:
        nearest = nearest_names(name, [*NAMES, *kinds])[0]
        raise InputError(
            f"There is no classifier named {name!r}. Did you mean {nearest!r}? "
            f"The choices are {', '.join(NAMES)}, and scikit-learn's class names."
        )
    try:
        return kinds[name]()
    except TypeError:
        raise InputError(f"{name} needs arguments. Make it in Python, and pass the estimator.") from None
