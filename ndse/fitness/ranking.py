"""A fitness for datasets on which classifiers, or regressors, finish in a given order."""

import math
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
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
from ndse.learners.holdout import Holdout, RowSource, fresh_split
from ndse.learners.leads import PROOF_DRAWS, Estimate, lead_of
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
    """The squared shortfall of each gap in score, plus the distance to a target if given.

    A table is cross-validated. Where the method has models, learners are scored on a model's fresh rows instead.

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
        Rounds of five-fold cross-validation, or fresh draws, in each evaluation.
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
        self._holdout = Holdout(dict(zip(self._names, choices, strict=True)), task, scoring, timeout=None)
        self._latest: tuple[RowSource, Floats] | None = None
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
        return self._score(dataset, lambda table: np.append(self._searched_scores(table), self._chance(table)))

    def of_models(self, datasets: Sequence[Dataset], models: Iterable[RowSource]) -> Iterator[Score]:
        """Each table gives its model's distance to the target, and the number of rows to train on."""
        for dataset, model in zip(datasets, models, strict=True):
            yield self._score(dataset, partial(self._drawn_scores, model))

    def summary(self, dataset: Dataset) -> dict[str, Any]:
        """The order as scikit-learn's own estimators find it on the same rows, in folds that the search never used."""
        seeds = np.random.default_rng([self._seed, _FRESH_STREAM]).integers(2**32, size=_FRESH_REPEATS)
        by_fold = self._fresh(dataset, (assign_folds(dataset, seed) for seed in seeds), FOLDS * self._repeats)
        gaps = -np.diff(by_fold.mean(axis=0))
        return {
            **self._verdict(bool(gaps.min() > 0), "new folds of the same rows"),
            "fresh_folds": len(by_fold),
            **self._figures(by_fold.mean(axis=0), gaps, self._searched_scores(dataset)),
        }

    def summary_of_model(self, dataset: Dataset, model: RowSource) -> dict[str, Any]:
        """The order on draws that the search never saw. It is confirmed if every lead's interval is above 0."""
        draws = np.array([scores for scores, _ in self._draws(model, dataset, _FRESH_STREAM, PROOF_DRAWS)])
        scores, chance = draws[:, :-1], draws[:, -1:]
        leads = [Estimate.of(one) for one in lead_of(scores[:, :-1], scores[:, 1:], chance).T]
        means, lows, highs = np.array(leads).T
        fresh = np.array([Estimate.of(one).mean for one in scores.T])
        return {
            **self._verdict(bool((lows > 0).all()), "fresh draws of the model"),
            "fresh_draws": len(draws),
            **self._figures(fresh, means, self._drawn_scores(model, dataset)[:-1]),
            "fresh_gap_low": self._by_pair(lows),
            "fresh_gap_high": self._by_pair(highs),
        }

    def _verdict(self, is_confirmed: bool, tested_on: str) -> dict[str, Any]:
        return {
            "order": self._names,
            **({} if self._scoring is None else {"scoring": getattr(self._scoring, "__name__", str(self._scoring))}),
            "order_confirmed": is_confirmed,
            "tested_on": tested_on,
        }

    def _figures(self, fresh: Floats, gaps: Floats, searched: Floats) -> dict[str, Any]:
        metric = self._learning.metric.lower() if self._scoring is None else "score"
        return {
            f"fresh_{metric}": dict(zip(self._names, fresh.tolist(), strict=True)),
            "fresh_gap": self._by_pair(gaps),
            f"search_{metric}": dict(zip(self._names, searched.tolist(), strict=True)),
        }

    def _by_pair(self, values: Floats) -> dict[str, float]:
        return dict(zip(map(" over ".join, pairwise(self._names)), values.tolist(), strict=True))

    def _score(self, dataset: Dataset, measure: Callable[[Dataset], Floats]) -> Score:
        """`measure` gives each learner's score, and last that of chance."""
        near = Score(0.0) if self._distance is None else self._distance(dataset)
        if math.isinf(near.cost) or not np.ptp(dataset.y) or not _has_rows_for_folds(dataset.class_counts):
            return replace(near, cost=math.inf)
        if (scores := self._failures.attempt(measure, dataset)) is None:
            return replace(near, cost=math.inf)
        wanted = np.append(np.full(len(self._names) - 1, self._gap), _LEAST_LEAD * self._unit)
        shortfalls = np.maximum(wanted + np.diff(scores), 0) / self._unit
        return replace(near, cost=near.cost + float(shortfalls @ shortfalls))

    def _drawn_scores(self, model: RowSource, dataset: Dataset) -> Floats:
        """Every model has the same seeds, and a search ends with many tables of one model."""
        if self._latest is None or self._latest[0] is not model:
            draws = []
            for scores, failures in self._draws(model, dataset, _SEARCH_STREAM, self._repeats):
                if failures:
                    raise ValueError(next(iter(failures.values())))
                draws.append(scores)
            self._latest = model, np.mean(draws, axis=0)
        return self._latest[1]

    def _draws(
        self, model: RowSource, dataset: Dataset, stream: int, count: int
    ) -> Iterator[tuple[Floats, dict[str, str]]]:
        """On each draw, the learners' scores and last that of chance, and the reasons for any that are NaN."""
        for number in range(count):
            rng = np.random.default_rng([self._seed, stream, number])
            split = fresh_split(model, len(dataset.y), rng)
            attempts = self._holdout(split, int(rng.integers(2**32)))
            yield np.append(attempts.scores, self._holdout.chance(split)), attempts.failures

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
