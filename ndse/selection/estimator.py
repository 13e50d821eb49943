"""A selector as a scikit-learn classifier."""

from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ndse.core.checks import require_whole
from ndse.core.dataset import Dataset, Floats, Schema
from ndse.core.errors import InputError
from ndse.datasets.coder import ColumnCoder, checked_frame, checked_labels
from ndse.execution.executor import Call, perform
from ndse.learners.classifiers import PRESETS
from ndse.learners.estimators import make_estimator, without_warnings
from ndse.selection.learners import with_learners
from ndse.selection.matrix import Encoder
from ndse.selection.measuring import TooSmallError
from ndse.selection.recommend import ranking, selector_of
from ndse.selection.selector import Selector


class RecommendedClassifier(ClassifierMixin, BaseEstimator):
    """Trains the classifier that `recommend` ranks first. It takes DataFrames with words and gaps.

    Parameters
    ----------
    selector : Selector or path, optional
        By default the bundled one.
    tries : int
        How many of the most promising classifiers to cross-validate.
    classifiers : str, list or dict, optional
        Your own again, for a selector that is loaded.

    Attributes
    ----------
    best_name_ : str
    best_estimator_ : estimator
        Fitted to standardised columns and indicators, and to the positions of the labels in ``classes_``.
    ranking_ : DataFrame or None
        What `recommend` gives. A table that is too small to measure has none, and gets the best on average.

    Examples
    --------
    >>> import ndse
    >>> X, y = ndse.load("wine")
    >>> model = ndse.RecommendedClassifier(tries=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    def __init__(
        self, selector: Selector | str | PathLike[str] | None = None, tries: int = 4, classifiers: Any = None
    ) -> None:
        self.selector = selector
        self.tries = tries
        self.classifiers = classifiers

    def fit(self, X: Any, y: Any) -> "RecommendedClassifier":
        """Rank the classifiers, and train the first that can be trained on all rows."""
        require_whole("tries", self.tries, minimum=0)
        selector = self._selector_with_learners()
        frame = checked_frame(self, X, None)
        classes, codes = np.unique(checked_labels(self, frame, y), return_inverse=True)
        if len(classes) < 2:
            raise InputError("y has only one class. Give rows of at least two.")
        self.classes_, self._coder = classes, ColumnCoder(frame)
        table = self._table(frame, codes)
        try:
            self.ranking_ = perform(Call("recommend", partial(ranking, table, selector, self.tries)))
            names = list(self.ranking_.index)
        except TooSmallError:
            self.ranking_, names = None, [selector.learners[place] for place in np.argsort(-selector.model.means)]
        self._encoder = Encoder(table)
        self.best_name_, self.best_estimator_ = _first_trained(names, selector, self._encoder(table))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, (rows, classes). For an SVM it is the softmax of its scores, and uncalibrated."""
        check_is_fitted(self, "best_estimator_")
        frame = checked_frame(self, X, self._coder)
        return _probabilities(self.best_estimator_, self._encoder(self._table(frame, np.zeros(len(frame), int))).X)

    def predict(self, X: Any) -> Any:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _selector_with_learners(self) -> Selector:
        selector = selector_of(self.selector)
        if selector.task != "classification":
            raise InputError("The selector is for regression. Give one that is trained with `classifiers=`.")
        selector = with_learners(selector, self.classifiers)
        if missing := [name for name in selector.learners if name not in selector.estimators]:
            raise InputError(f"A saved selector holds no code. Give {', '.join(missing)} again, in `classifiers=`.")
        return selector

    def _table(self, frame: pd.DataFrame, codes: np.ndarray) -> Dataset:
        schema = Schema(self._coder.columns, "class", tuple(self.classes_))
        return Dataset(self._coder.encode(frame), codes, schema, frame.isna().to_numpy())


def _first_trained(names: list[str], selector: Selector, table: Dataset) -> tuple[str, Any]:
    """Some fail only when they predict, as nearest neighbours do on fewer rows than neighbours."""
    errors = []
    for name in names:
        estimator = make_estimator(selector.estimators[name], 0, "classifier", PRESETS)
        try:
            with without_warnings():
                _probabilities(estimator.fit(table.X.copy(), table.y.copy()), table.X[:1])
        except ValueError as error:
            errors.append(error)
        else:
            return name, estimator
    raise InputError(f"No classifier could be trained on these rows. {names[0]}: {errors[0]}") from errors[0]


def _probabilities(fitted: Any, X: Floats) -> Floats:
    if hasattr(fitted, "predict_proba"):
        return np.asarray(fitted.predict_proba(X))
    if not hasattr(fitted, "decision_function"):
        return np.asarray(fitted.predict(X)[:, None] == fitted.classes_, np.float64)
    scores = fitted.decision_function(X)
    return np.asarray(softmax(np.column_stack([-scores, scores]) if scores.ndim == 1 else scores, axis=1))
