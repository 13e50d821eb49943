"""A fitness for datasets on which classifiers finish in a given order."""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset, Floats, Ints
from ndse.core.errors import InputError
from ndse.core.protocols import Extractor, Score
from ndse.core.shape import Shape
from ndse.core.target import Target
from ndse.fitness.distance import Distance
from ndse.learners.classifiers import FailureLimit
from ndse.learners.cross_validation import FOLDS, cross_validate, predictor
from ndse.learners.portfolio import named_choices

_log = logging.getLogger(__name__)

# A shortfall of this much AUROC costs as much as one feature that is a sigma off its target.
_UNIT = 0.01
# Without this, the cheapest way to finish last is to learn the opposite of the truth.
_LEAST_AUROC = 0.55
_FRESH_REPEATS = 10
_USUAL_GAP, _MOST_IN_GAPS = 0.08, 0.4
_SEARCH_STREAM, _FRESH_STREAM = 1, 2


class Ranking:
    """The squared shortfall of each gap in cross-validated AUROC, plus the distance to a target if given.

    Parameters
    ----------
    order : str or sequence
        Classifiers, best first: names, joined by commas or not, or scikit-learn estimators.
    shape : Shape, optional
    target, extractor : optional
        As for `Distance`.
    seed : int
        Chooses the search's folds and, apart from them, those of `summary`.
    gap : float, optional
        The lead that the search wants for each classifier over the next: 0.08, or less for a long order.
        Part of it is fitted to the search's folds and does not survive fresh ones.
    repeats : int
        Rounds of five-fold cross-validation in each evaluation.
    """

    needs_target = False
    default_budget = 2_000

    def __init__(
        self,
        shape: Shape | None = None,
        target: Target | None = None,
        extractor: Extractor | None = None,
        seed: int = 0,
        *,
        order: str | Sequence[Any] | None = None,
        gap: float | None = None,
        repeats: int = 4,
    ) -> None:
        self._names, self._choices = _named_order(order)
        self._predictors = [predictor(choice, fast=True) for choice in self._choices]
        gaps = len(self._choices) - 1
        widest = _MOST_IN_GAPS / gaps
        gap = min(_USUAL_GAP, 0.75 * widest) if gap is None else gap
        if not isinstance(gap, int | float | np.number) or not 0 < gap <= widest:
            raise InputError(f"For {gaps + 1} classifiers, gap must be above 0 and at most {widest:.2g}, not {gap!r}.")
        if not isinstance(repeats, int | np.integer) or repeats < 1:
            raise InputError(f"repeats must be a whole number, 1 or more, not {repeats!r}.")
        if shape is not None and min(shape.class_counts) < FOLDS:
            raise InputError(
                f"Too few rows: a class would have {min(shape.class_counts)}, and {FOLDS}-fold validation "
                f"needs {FOLDS} of each. Raise `rows=`, or even out the classes with `class_weights=`."
            )
        self._gap, self._repeats, self._seed = float(gap), int(repeats), seed
        self._distance = None if target is None or extractor is None else Distance(target, extractor)
        self._failures = FailureLimit("Take it out of `order=`.")
        self._orders = np.empty((0, 0), np.int64)

    def __call__(self, dataset: Dataset) -> Score:
        near = Score(0.0) if self._distance is None else self._distance(dataset)
        if math.isinf(near.cost) or len(dataset.class_counts) < 2 or dataset.class_counts.min() < FOLDS:
            return replace(near, cost=math.inf)
        found = self._failures.attempt(self._searched_auroc, dataset)
        if found is None:
            return replace(near, cost=math.inf)
        shortfalls = np.maximum([*(self._gap + np.diff(found)), _LEAST_AUROC - found[-1]], 0)
        return replace(near, cost=near.cost + float(np.square(shortfalls / _UNIT).sum()))

    def summary(self, dataset: Dataset) -> dict[str, Any]:
        """The order as scikit-learn's own classifiers find it, on folds that the search never used."""
        predictors = [predictor(choice, fast=False) for choice in self._choices]
        orders = self._shuffles(_FRESH_STREAM, _FRESH_REPEATS, len(dataset.y))
        fresh = cross_validate(dataset, predictors, orders, seed=FOLDS * self._repeats).mean(axis=0)
        gaps = dict(zip(map(" over ".join, pairwise(self._names)), (-np.diff(fresh)).tolist(), strict=True))
        if lost := [f"{pair} by {gap:+.3f}" for pair, gap in gaps.items() if gap <= 0]:
            _log.warning("The order does not hold on fresh folds: %s. Try a larger `budget=`.", ", ".join(lost))
        return {
            "order": self._names,
            "order_confirmed": not lost,
            "fresh_folds": FOLDS * _FRESH_REPEATS,
            "fresh_auroc": dict(zip(self._names, fresh.tolist(), strict=True)),
            "fresh_gap": gaps,
            "search_auroc": dict(zip(self._names, self._searched_auroc(dataset).tolist(), strict=True)),
        }

    def _searched_auroc(self, dataset: Dataset) -> Floats:
        if self._orders.shape[1] != len(dataset.y):
            self._orders = self._shuffles(_SEARCH_STREAM, self._repeats, len(dataset.y))
        return cross_validate(dataset, self._predictors, self._orders).mean(axis=0)

    def _shuffles(self, stream: int, count: int, rows: int) -> Ints:
        rng = np.random.default_rng([self._seed, stream])
        return np.array([rng.permutation(rows) for _ in range(count)])


def _named_order(order: Any) -> tuple[list[str], list[Any]]:
    """Estimators of one class are told apart by their places."""
    named = named_choices(() if order is None else order)
    names, choices = [str(name) for name, _ in named], [choice for _, choice in named]
    if len(choices) < 2:
        raise InputError('The ranking fitness needs two or more classifiers, best first, such as `order="nb,knn"`.')
    if twice := [names[place] for place, choice in enumerate(choices) if choice in choices[:place]]:
        raise InputError(f"`order=` has {twice[0]!r} twice. Give each classifier once.")
    return [name if names.count(name) == 1 else f"{name} {place}" for place, name in enumerate(names, 1)], choices
