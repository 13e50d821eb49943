"""Cross-validated scores: of one estimator on given folds, and of several inside a search."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset, Flags, Floats, Ints, Task
from ndse.core.errors import InputError, NdseError, nearest_names
from ndse.learners.estimators import make_estimator, without_warnings
from ndse.learners.folds import scorable_tests
from ndse.learners.tasks import LEARNING

_NO_FOLD = "No fold has two labels both to train on and to test. The dataset has too few different rows."


def cross_validated_score(estimator: Any, dataset: Dataset, folds: Ints) -> float:
    """The mean of the task's score over the folds that have two different labels both to train on and to test."""
    from sklearn.base import clone

    score, scores = LEARNING[dataset.task].score, []
    with without_warnings():
        for tested in scorable_tests(dataset.y, folds):
            X, y, tested_X, tested_y = _split(dataset, tested)
            scores.append(score(clone(estimator).fit(X, y), tested_X, tested_y))
    if np.isnan(scores).all():
        raise NdseError(_NO_FOLD)
    return float(np.nanmean(scores))


def _split(dataset: Dataset, tested: Flags) -> tuple[Floats, np.ndarray, Floats, np.ndarray]:
    """Rows and labels to train on, and to test. The classes trained on are 0, 1, ..., since XGBoost takes no others."""
    X, y = dataset
    if dataset.task == "classification":
        is_unseen = np.bincount(y[~tested], minlength=y.max() + 1) == 0
        y = is_unseen.argsort(kind="stable").argsort()[y]
    return np.ascontiguousarray(X[~tested]), y[~tested], np.ascontiguousarray(X[tested]), y[tested]


class CrossValidation:
    """Scores several estimators on the same folds.

    Parameters
    ----------
    choices : sequence
        Names or estimators.
    task : {"classification", "regression"}
    scoring : str or callable, optional
        As scikit-learn takes it. By default the task's own score.
    fast : bool
        Whether equivalents may stand in for scikit-learn.
    """

    def __init__(self, choices: Sequence[Any], task: Task, scoring: Any = None, *, fast: bool = False) -> None:
        self._learning = learning = LEARNING[task]
        scoring = learning.scoring if scoring is None else scoring
        if scoring == learning.scoring:
            self.scorer, estimators = learning.score, [learning.make(choice, None) for choice in choices]
        else:
            self.scorer, estimators = scorer_named(scoring), [self._seeded(choice, None) for choice in choices]
        self._metric = learning.fast_metrics.get(scoring) if fast and isinstance(scoring, str) else None
        self._fast = {
            place: learning.fast_predictors[choice]
            for place, choice in enumerate(choices)
            if self._metric and isinstance(choice, str) and choice in learning.fast_predictors
        }
        self._others = {place: one for place, one in enumerate(estimators) if place not in self._fast}

    def __call__(self, dataset: Dataset, rounds: Iterable[Ints], seed: int = 0) -> Floats:
        """The scores, (folds, choices), where each of `rounds` has every row's fold. Each fit has the next `seed`."""
        tests = [tested for folds in rounds for tested in scorable_tests(dataset.y, folds)]
        if not tests:
            raise ValueError(_NO_FOLD)
        with without_warnings():
            scores = np.array([self._scores(*_split(dataset, one), number) for number, one in enumerate(tests, seed)])
        if not np.isfinite(scores).all():
            raise ValueError("Its score is undefined on some fold")
        return scores

    def _scores(self, X: Floats, y: np.ndarray, tested: Floats, truth: np.ndarray, seed: int) -> Floats:
        scores = np.empty(len(self._fast) + len(self._others))
        if self._fast and self._metric:
            predictions = np.array([predict(X, y, tested, seed) for predict in self._fast.values()])
            scores[list(self._fast)] = self._metric(predictions, truth)
        for place, estimator in self._others.items():
            scores[place] = self.scorer(self._seeded(estimator, seed).fit(X, y), tested, truth)
        return scores

    def _seeded(self, choice: Any, seed: int | None) -> Any:
        return make_estimator(choice, seed, self._learning.kind, self._learning.presets)


def scorer_named(scoring: Any) -> Any:
    from sklearn.metrics import check_scoring, get_scorer_names

    if isinstance(scoring, str) and scoring not in get_scorer_names():
        nearest = nearest_names(scoring, get_scorer_names())[0]
        raise InputError(f"scikit-learn has no scoring named {scoring!r}. Did you mean {nearest!r}?")
    if not isinstance(scoring, str) and not callable(scoring):
        raise InputError(f"scoring must be one name, such as 'accuracy', or a scorer, not {scoring!r}.")
    try:
        return check_scoring(scoring=scoring)
    except ValueError as error:
        raise InputError(str(error)) from None
