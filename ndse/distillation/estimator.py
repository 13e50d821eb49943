"""Instance Optimization as a scikit-learn classifier."""

import math
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from ndse.core.checks import require_whole
from ndse.core.dataset import Dataset, Floats, Ints, Schema
from ndse.core.errors import InputError
from ndse.core.loop import run
from ndse.core.shape import Shape, apportion
from ndse.datasets.coder import ColumnCoder, checked_frame, checked_labels
from ndse.execution.executor import Call, perform
from ndse.execution.plugin import Plugin
from ndse.fitness.auroc import Auroc
from ndse.learners.roc import auroc
from ndse.learners.svm import fit_logistic
from ndse.methods.table import UnrolledTable


class InstanceOptimizationClassifier(ClassifierMixin, BaseEstimator):
    """A classifier trained on a few evolved rows, Figure 3 of Mayo and Sun.

    A DataFrame's categorical and text columns are nominal. Gaps take the training median or mode.

    Parameters
    ----------
    estimator : str or estimator, default "nb"
        As `distill`'s `classifier`.
    n_instances : int, default 10
        Rows to evolve, shared equally among the classes.
    budget : int, default 4000
        Tables to score.
    optimizer : str, default "de"
    population_size, amplification, crossover_rate : default 20, 0.5 and 0.1
        NP, F and CR, for an optimizer that takes them.
    validation : float, default 1.0
        The share of the rows on which tables are scored.
    whole_numbers : bool, default True
        Whether columns of whole numbers keep to them.
    start : {"uniform", "real"}, default "uniform"
        Whether the search begins from random values, as in the paper, or from real rows.
    random_state : int, RandomState or None

    Attributes
    ----------
    instances_ : DataFrame
        The evolved rows in the columns of X, with the class last.
    cost_ : float
        One minus the AUROC of `predict_proba` on the rows given to `fit`.
    classes_, n_features_in_, feature_names_in_
        As everywhere in scikit-learn.

    Notes
    -----
    AUROC leaves open where the cut between classes falls. So a rising logistic curve, fitted to the real
    rows, turns each class's score into its probability.

    Examples
    --------
    >>> from ndse import InstanceOptimizationClassifier
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> model = InstanceOptimizationClassifier(random_state=0).fit(X[:400], y[:400])
    >>> model.instances_.shape, model.score(X[400:], y[400:]) > 0.9
    ((10, 31), True)
    """

    def __init__(
        self,
        estimator: Any = "nb",
        n_instances: int = 10,
        *,
        budget: int = 4_000,
        optimizer: str = "de",
        population_size: int = 20,
        amplification: float = 0.5,
        crossover_rate: float = 0.1,
        validation: float = 1.0,
        whole_numbers: bool = True,
        start: str = "uniform",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_instances = n_instances
        self.budget = budget
        self.optimizer = optimizer
        self.population_size = population_size
        self.amplification = amplification
        self.crossover_rate = crossover_rate
        self.validation = validation
        self.whole_numbers = whole_numbers
        self.start = start
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "InstanceOptimizationClassifier":
        """Evolve the rows, and train the estimator on them."""
        label = str(getattr(y, "name", None) or "class")
        frame = checked_frame(self, X, None)
        classes, codes = np.unique(checked_labels(self, frame, y), return_inverse=True)
        shape = self._shape(len(classes), frame.shape[1])

        coder = ColumnCoder(frame)
        while label in frame.columns.map(str):
            label += "_"
        data = Dataset(coder.encode(frame), codes, Schema(coder.columns, label, tuple(classes)))
        seed = int(check_random_state(self.random_state).randint(2**31))
        fitness = Auroc(data, shape, seed, classifier=self.estimator, holdout=0, validation=self.validation)
        method = UnrolledTable(shape, data, whole_numbers=self.whole_numbers, start=self.start)
        optimizer = Plugin.of("optimizer", self.optimizer).create(
            {**self.get_params(deep=False), "shape": shape, "data": data, "seed": seed}
        )
        best = perform(Call("fit", partial(run, method, optimizer, fitness, budget=self.budget, seed=seed))).best
        if best is None:
            raise InputError(f"{self.estimator!r} could learn from none of the tables. Raise n_instances.")

        self.classes_, self._coder, self._model = classes, coder, fitness.learner.fit(best.dataset)
        scores = self._model.scores(data.X)
        self._curves = np.array(
            [_rising_curve(line, data.y, code) for code, line in enumerate(scores, len(classes) - len(scores))]
        )
        self.instances_ = coder.decode(best.dataset.X)
        self.instances_[label] = classes[best.dataset.y]
        self.cost_ = 1 - auroc(self._probabilities(scores).T[-len(scores) :], data.y)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, (rows, classes)."""
        check_is_fitted(self, "classes_")
        return self._probabilities(self._model.scores(self._coder.encode(checked_frame(self, X, self._coder))))

    def predict(self, X: Any) -> Any:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _shape(self, classes: int, columns: int) -> Shape:
        for name in ("n_instances", "budget"):
            require_whole(name, getattr(self, name), minimum=1)
        if classes < 2:
            raise InputError("y has only one class. Give rows of at least two.")
        if self.n_instances < classes:
            raise InputError(
                f"Too few rows: {self.n_instances} cannot hold {classes} classes. "
                f"Set n_instances to at least {classes}."
            )
        return Shape(tuple(apportion(np.ones(classes), int(self.n_instances)).tolist()), columns)

    def _probabilities(self, scores: Floats) -> Floats:
        slopes, offsets = self._curves.T[:, :, None]
        shares = expit(slopes * scores + offsets)
        if len(shares) == 1:
            return np.column_stack([1 - shares[0], shares[0]])
        shares += np.finfo(float).tiny
        return (shares / shares.sum(axis=0)).T


_STEEPEST_LOG_ODDS = 30


def _rising_curve(scores: Floats, y: Ints, label: int) -> tuple[float, float]:
    """A logistic curve's slope and offset. It neither falls nor saturates, so rows keep their order."""
    centre, span = np.median(scores), np.ptp(scores) or 1.0
    unit = (scores - centre) / span
    slope, offset = fit_logistic(unit, np.where(y == label, 1.0, -1.0), 1e-3)
    if slope <= 0:
        slope, offset = 1e-3, math.log((y == label).sum() / (y != label).sum())
    flattening = min(1, _STEEPEST_LOG_ODDS / np.abs(slope * unit + offset).max())
    return flattening * slope / span, flattening * (offset - slope * centre / span)
