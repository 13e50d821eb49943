"""From a small table to a model, and from a generation of tables to their scores on the real rows.

A search and its user get their scores from the same code, so the cost is that of the user's model.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from metafeatures.jit import kernel
from ndse.core.dataset import Dataset, Floats, Ints
from ndse.learners.classifiers import make_classifier, scores_of
from ndse.learners.estimators import without_warnings
from ndse.learners.naive_bayes import bayes_weights
from ndse.learners.roc import Grades, grades_of
from ndse.learners.svm import COST, RIDGE, fit_logistic, svm_weights
from ndse.learners.terms import Terms, level_counts

LOG_ODDS_LIMIT = 30.0
"""A little further out, a probability rounds to 1. Stopping here makes both rank rows alike."""

# Equal sums of logarithms can differ in their last bits. Rounding to this step makes them tie.
_LOG_ODDS_STEP = 2.0**-25
_EXP_RANGE = 700
# The SVM's own solver holds a product for each pair of rows.
_MOST_SOLVED_ROWS = 256
# A column of more levels would swamp the others with its indicators.
_MOST_INDICATORS = 50


Scorer = Callable[[Floats, Ints], Grades]
"""From a stack of tables and their one class column, to grades of (tables, outputs, rows)."""


class TrainedModel(Protocol):
    def scores(self, X: Floats) -> Floats:
        """(outputs, rows). Two classes have one output, which rises with the second. More have one each."""

    @property
    def threshold(self) -> float:
        """The single output above which the model says the second class."""


class TableLearner(Protocol):
    def fit(self, dataset: Dataset) -> TrainedModel:
        """The model of a table in the real data's columns that has every class."""

    def scorer(self, X: Floats) -> Scorer:
        """What grades the rows `X` under the models of many tables."""


def make_learner(classifier: Any, data: Dataset, seed: int) -> TableLearner:
    """The learner of a name or an estimator, for tables with the columns and classes of `data`."""
    if isinstance(classifier, str) and classifier in ("nb", "svm"):
        return AdditiveLearner(classifier, data)
    return GeneralLearner(make_classifier(classifier, seed), data)


def predicted_classes(model: TrainedModel, X: Floats) -> Ints:
    """The class code that a model gives each row."""
    scores = model.scores(X)
    return (scores[0] > model.threshold).astype(np.int64) if len(scores) == 1 else scores.argmax(axis=0)


@dataclass(frozen=True, eq=False)
class AdditiveModel:
    """Naive Bayes or a linear SVM, as `weights` of (outputs, terms). Its scores are log-odds."""

    terms: Terms
    weights: Floats
    threshold = 0.0

    def scores(self, X: Floats) -> Floats:
        return _graded(self.unlimited_scores(X)[None])[0] * _LOG_ODDS_STEP

    def unlimited_scores(self, X: Floats) -> Floats:
        """Log-odds that still order the rows of which the model is all but sure."""
        return _log_odds(self.weights[None], self.terms.of(X))[0]


class AdditiveLearner:
    """The fast path: a kernel fits a whole generation, and one matrix product scores it."""

    def __init__(self, kind: str, data: Dataset) -> None:
        self._is_bayes = kind == "nb"
        self._terms = Terms(data, degree=2 if self._is_bayes else 1)
        self._classes = len(data.class_counts)

    def fit(self, dataset: Dataset) -> AdditiveModel:
        return AdditiveModel(self._terms, self._weights(dataset.X[None], dataset.y)[0])

    def scorer(self, X: Floats) -> Scorer:
        matrix = self._terms.of(X)
        distinct = np.arange(matrix.shape[0])
        if isinstance(matrix, np.ndarray):
            # A column of 0 and 1 equals its square, so one term can carry both weights.
            distinct = np.flatnonzero([True, *(matrix[1:] != matrix[:-1]).any(axis=1)])
            matrix = matrix[distinct]

        def grade(tables: Floats, y: Ints) -> Grades:
            weights = self._weights(tables, y)
            if len(distinct) < weights.shape[2]:
                weights = np.add.reduceat(weights, distinct, axis=2)
            return _graded(_log_odds(weights, matrix))

        return grade

    def _weights(self, tables: Floats, y: Ints) -> Floats:
        terms = self._terms
        if not self._is_bayes and len(y) > _MOST_SOLVED_ROWS:
            return np.array([self._large_svm_weights(table, y) for table in tables])
        fit = bayes_weights if self._is_bayes else svm_weights
        standard = np.ascontiguousarray(terms.standardise(tables))
        weights = fit(standard, y.copy(), self._classes, terms.levels, terms.starts)
        return weights[:, 1:] - weights[:, :1] if weights.shape[1] == 2 else weights

    def _large_svm_weights(self, X: Floats, y: Ints) -> Floats:
        """LIBLINEAR solves the same problem in linear time, but for a slight penalty on the intercept."""
        from sklearn.svm import LinearSVC

        terms = self._terms
        spans = np.ptp(terms.standardise(X), axis=0)
        factors = np.repeat(1 / np.where((terms.levels == 0) & (spans > 0), spans, 1), np.diff(terms.starts))
        rows = terms.of(X)[:-1].T * factors
        if not isinstance(rows, np.ndarray):
            rows = rows.tocsr()
            rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
        with without_warnings():
            svm = LinearSVC(C=COST, loss="hinge", tol=0.01, max_iter=5000, random_state=0).fit(rows, y)
        weights = []
        for label, direction in enumerate(svm.coef_, self._classes - len(svm.coef_)):
            slope, offset = fit_logistic(rows @ direction, np.where(y == label, 1.0, -1.0), RIDGE)
            weights.append([*(slope * direction * factors), offset])
        return np.array(weights)


def _log_odds(weights: Floats, matrix: Any) -> Floats:
    """Each class against the rest, as (models, outputs, rows)."""
    models, outputs, terms = weights.shape
    sums = np.ascontiguousarray(weights.reshape(-1, terms) @ matrix).reshape(models, outputs, -1)
    if outputs > 1:
        sums -= sums.max(axis=1, keepdims=True)
        shares = np.exp(np.maximum(sums, -_EXP_RANGE))
        # Taking a class's share from the total would lose the small rest of a sure class.
        sums -= np.log((1 - np.eye(outputs)) @ shares)
    return sums


@kernel
def _graded(log_odds: Floats) -> Grades:
    """Log-odds within their limit, in steps."""
    flat = log_odds.ravel()
    grades = np.empty(len(flat), np.int32)
    for index in range(len(flat)):
        limited = min(max(flat[index], -LOG_ODDS_LIMIT), LOG_ODDS_LIMIT)
        grades[index] = np.int32(np.rint(limited / _LOG_ODDS_STEP))
    return grades.reshape(log_odds.shape)


@dataclass(frozen=True, eq=False)
class GeneralModel:
    """A fitted scikit-learn classifier, which sees each level as an indicator."""

    classifier: Any
    levels: Ints

    @property
    def threshold(self) -> float:
        return 0.5 if hasattr(self.classifier, "predict_proba") else 0.0

    def scores(self, X: Floats) -> Floats:
        with without_warnings():
            return scores_of(self.classifier, with_indicators(X, self.levels))


class GeneralLearner:
    """Any scikit-learn classifier, fitted anew for each table."""

    def __init__(self, classifier: Any, data: Dataset) -> None:
        self._classifier = classifier
        self._levels = level_counts(data)

    def fit(self, dataset: Dataset) -> GeneralModel:
        from sklearn.base import clone

        with without_warnings():
            fitted = clone(self._classifier).fit(with_indicators(dataset.X, self._levels), dataset.y)
        return GeneralModel(fitted, self._levels)

    def scorer(self, X: Floats) -> Scorer:
        rows = with_indicators(X, self._levels)

        def grade(tables: Floats, y: Ints) -> Grades:
            with without_warnings():
                fitted = (self.fit(Dataset(table, y)).classifier for table in tables)
                return np.array([grades_of(scores_of(classifier, rows)) for classifier in fitted])

        return grade


def with_indicators(X: Floats, levels: Ints) -> Floats:
    """`X` with each nominal column replaced by an indicator for each of its levels."""
    if not levels.any():
        return X
    return np.column_stack(
        [values[:, None] == np.arange(count) if count else values for values, count in zip(X.T, levels, strict=True)]
    ).astype(np.float64)


def indicator_counts(dataset: Dataset) -> Ints:
    """Each column's number of levels if it is to become indicators, and else 0. Two levels need none."""
    levels = level_counts(dataset)
    return levels * ((levels > 2) & (levels <= _MOST_INDICATORS))
