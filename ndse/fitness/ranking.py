"""A fitness for datasets on which classifiers, or regressors, finish in a given order."""

import math
import pkgutil
import sys
from collections.abc import Callable, Mapping, Sequence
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
from ndse.learners.cross_validation import CrossValidation
from ndse.learners.estimators import FailureLimit, without_warnings
from ndse.learners.folds import FOLDS, assign_folds, steady_folds
from ndse.learners.portfolio import named_choices
from ndse.learners.tasks import LEARNING

# A shortfall of this much in score costs as much as one feature that is a sigma off its target.
_UNIT = 0.01
# Without a lead of this many units over chance, the cheapest way to finish last is to learn the opposite of the truth.
_LEAST_LEAD = 5
_FRESH_REPEATS = 10
_USUAL_GAP = 0.08
# The gaps together can take this share of the way from chance to a perfect score.
_MOST_IN_GAPS = 0.8
_SEARCH_STREAM, _FRESH_STREAM = 1, 2


class Ranking:
    """The squared shortfall of each gap in cross-validated score, plus the distance to a target if given.

    Parameters
    ----------
    order : str, sequence or mapping
        Learners, best first: names, joined by commas or not, scikit-learn estimators, or either by name.
    shape : Shape, optional
    target, extractor : optional
        As for `Distance`.
    seed : int
        Chooses the search's folds and, apart from them, those of `summary`.
    gap : float, optional
        The lead that the search wants for each learner over the next: 0.08, or less for a long order.
        Part of it is fitted to the search's folds and does not survive fresh ones.
    scoring : str or callable, optional
        As scikit-learn takes it. By default AUROC, or R2 for regression. `gap` is in its units.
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
        order: str | Sequence[Any] | Mapping[str, Any] | None = None,
        gap: float | None = None,
        scoring: str | Callable[..., float] | None = None,
        repeats: int = 4,
    ) -> None:
        task = "classification" if shape is None else shape.task
        self._learning = learning = LEARNING[task]
        self._names, choices = _named_order(order, learning.kind)
        self._search, self._fresh = (CrossValidation(choices, task, scoring, fast=fast) for fast in (True, False))
        self._scoring = None if scoring == learning.scoring else scoring
        gaps = len(choices) - 1
        widest = _MOST_IN_GAPS * (1 - learning.chance) / gaps
        gap = min(_USUAL_GAP, 0.75 * widest) if gap is None else gap
        # Another score has its own range and units, of which only the user's gap tells.
        widest = widest if self._scoring is None else sys.float_info.max
        if not isinstance(gap, int | float | np.number) or not 0 < gap <= widest:
            most = f" and at most {widest:.2g}" if self._scoring is None else ""
            raise InputError(f"For {gaps + 1} {learning.kind}s, gap must be above 0{most}, not {gap!r}.")
        self._unit = _UNIT if self._scoring is None else _UNIT * gap / _USUAL_GAP
        if not isinstance(repeats, int | np.integer) or repeats < 1:
            raise InputError(f"repeats must be a whole number, 1 or more, not {repeats!r}.")
        if shape is not None and not _has_rows_for_folds(shape.class_counts):
            raise InputError(
                f"Too few rows: {FOLDS}-fold validation needs {2 * FOLDS}, and {FOLDS} of each class, where there "
                f"would be {min(shape.class_counts)}. Raise `rows=`, or even out any classes with `class_weights=`."
            )
        self._gap, self._repeats, self._seed = float(gap), int(repeats), seed
        self._orders = np.empty((0, 0), np.int64)
        self._distance = None if target is None or extractor is None else Distance(target, extractor)
        self._failures = FailureLimit("Take it out of `order=`, or choose another scoring.", learning.kind)

    def __call__(self, dataset: Dataset) -> Score:
        near = Score(0.0) if self._distance is None else self._distance(dataset)
        if math.isinf(near.cost) or not np.ptp(dataset.y) or not _has_rows_for_folds(dataset.class_counts):
            return replace(near, cost=math.inf)
        shortfalls = self._failures.attempt(self._shortfalls, dataset)
        return replace(near, cost=math.inf if shortfalls is None else near.cost + float(shortfalls @ shortfalls))

    def summary(self, dataset: Dataset) -> dict[str, Any]:
        """The order as scikit-learn's own estimators find it, on folds like a study's that the search never used."""
        seeds = np.random.default_rng([self._seed, _FRESH_STREAM]).integers(2**32, size=_FRESH_REPEATS)
        by_fold = self._fresh(dataset, (assign_folds(dataset, seed) for seed in seeds), FOLDS * self._repeats)
        fresh = by_fold.mean(axis=0)
        gaps = dict(zip(map(" over ".join, pairwise(self._names)), (-np.diff(fresh)).tolist(), strict=True))
        metric = self._learning.metric.lower() if self._scoring is None else "score"
        return {
            "order": self._names,
            **({} if self._scoring is None else {"scoring": getattr(self._scoring, "__name__", str(self._scoring))}),
            "order_confirmed": min(gaps.values()) > 0,
            "fresh_folds": len(by_fold),
            f"fresh_{metric}": dict(zip(self._names, fresh.tolist(), strict=True)),
            "fresh_gap": gaps,
            f"search_{metric}": dict(zip(self._names, self._searched_scores(dataset).tolist(), strict=True)),
        }

    def _shortfalls(self, dataset: Dataset) -> Floats:
        """In units, of each gap and of the last learner's lead over chance."""
        found = self._searched_scores(dataset)
        least = self._chance(dataset) + _LEAST_LEAD * self._unit
        return np.maximum([*(self._gap + np.diff(found)), least - found[-1]], 0) / self._unit

    def _chance(self, dataset: Dataset) -> float:
        if self._scoring is None:
            return self._learning.chance
        dummy = pkgutil.resolve_name(f"sklearn.dummy.Dummy{self._learning.kind.title()}")()
        with without_warnings():
            return float(self._search.scorer(dummy.fit(*dataset), *dataset))

    def _searched_scores(self, dataset: Dataset) -> Floats:
        if self._orders.shape[1] != len(dataset.y):
            rng = np.random.default_rng([self._seed, _SEARCH_STREAM])
            self._orders = np.array([rng.permutation(len(dataset.y)) for _ in range(self._repeats)])
        return self._search(dataset, steady_folds(dataset, self._orders)).mean(axis=0)


def _has_rows_for_folds(class_counts: Sequence[int] | Ints) -> bool:
    return min(class_counts) >= FOLDS and sum(class_counts) >= 2 * FOLDS


def _named_order(order: Any, kind: str) -> tuple[list[str], list[Any]]:
    """Estimators of one class are told apart by their places."""
    named = named_choices(() if order is None else order)
    names, choices = [str(name) for name, _ in named], [choice for _, choice in named]
    if len(choices) < 2:
        raise InputError(f'The ranking fitness needs two or more {kind}s, best first, such as `order="knn,tree"`.')
    if twice := [names[place] for place, choice in enumerate(choices) if choice in choices[:place]]:
        raise InputError(f"`order=` has {twice[0]!r} twice. Give each {kind} once.")
    return [name if names.count(name) == 1 else f"{name} {place}" for place, name in enumerate(names, 1)], choices
