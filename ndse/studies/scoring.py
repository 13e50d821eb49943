"""Each classifier's cross-validated AUROC on each dataset, computed once and kept."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset, Ints
from ndse.core.errors import NdseError
from ndse.execution.executor import Failed, Workers, outcomes
from ndse.generation.output import json_bytes
from ndse.io.atomic import write_atomically
from ndse.learners.classifiers import scores_of, unwarned
from ndse.learners.roc import areas, grades_of
from ndse.studies.portfolio import Classifier
from ndse.suites.folds import assign_folds
from ndse.suites.members import digest


def cross_validated_auroc(estimator: Any, dataset: Dataset, folds: Ints) -> float:
    """The mean over the folds, and within each over the classes that it both trains on and tests."""
    from sklearn.base import clone

    X, y = dataset
    means = []
    for fold in np.unique(folds):
        tested = folds == fold
        if len(np.unique(y[tested])) < 2 or len(np.unique(y[~tested])) < 2:
            continue
        with unwarned():
            fitted = clone(estimator).fit(X[~tested], y[~tested])
            scores = scores_of(fitted, X[tested])
        if np.isnan(scores).any():
            raise NdseError("Its scores are not numbers.")
        members = y[tested] == np.asarray(fitted.classes_)[-len(scores) :, None]
        if (present := members.any(axis=1)).any():
            means.append(areas(grades_of(scores[present])[None], members[present].astype(np.int32)).mean())
    if not means:
        raise NdseError("No fold has two classes both to train on and to test. The dataset has too few different rows.")
    return float(np.mean(means))


def real_folds(dataset: Dataset) -> Ints:
    """A real dataset's folds, which keep equal rows together as a suite's do."""
    return assign_folds(dataset, seed=0)


@dataclass(eq=False)
class Scores:
    """One dataset's AUROC by classifier, and the reason for each that failed."""

    auroc: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


Scored = tuple[Dataset, Ints, Scores]
"""A dataset, its folds, and where its scores go."""


@dataclass(frozen=True)
class _Scoring:
    name: str
    estimator: Any
    dataset: Dataset
    folds: Ints

    def run(self) -> float:
        return cross_validated_auroc(self.estimator, self.dataset, self.folds)


class Scorer:
    """Keeps a file for each dataset in `cache`, named after its content. A failure is not kept, and is tried again."""

    def __init__(self, portfolio: Sequence[Classifier], cache: Path, workers: Workers) -> None:
        self.portfolio, self._cache, self._workers = portfolio, cache, workers
        self._pending: dict[str, tuple[Path, Classifier, Scores]] = {}
        cache.mkdir(parents=True, exist_ok=True)
        for leftover in cache.glob(".*.tmp"):
            leftover.unlink()

    def score(self, datasets: Iterable[Scored], done: Callable[[bool], object] = lambda cached: None) -> None:
        """Complete each one's `Scores`, and tell `done` whether the cache had them all."""
        for name, outcome in outcomes(self._workers, self._tasks(datasets, done)):
            file, classifier, scores = self._pending.pop(name)
            if isinstance(outcome, Failed):
                scores.failures[classifier.name] = " ".join(outcome.reason.split())
            else:
                scores.auroc[classifier.name] = outcome
                kept = {**_cached(file), classifier.fingerprint: outcome}
                write_atomically(file, json_bytes(dict(sorted(kept.items()))))
            if len(scores.auroc) + len(scores.failures) == len(self.portfolio):
                done(False)

    def _tasks(self, datasets: Iterable[Scored], done: Callable[[bool], object]) -> Iterator[_Scoring]:
        for number, (dataset, folds, scores) in enumerate(datasets):
            file = self._cache / f"{digest([digest(dataset), folds])[:32]}.json"
            cached = _cached(file)
            scores.auroc |= {one.name: cached[one.fingerprint] for one in self.portfolio if one.fingerprint in cached}
            missing = [one for one in self.portfolio if one.fingerprint not in cached]
            for classifier in missing:
                name = f"{number} {classifier.name}"
                self._pending[name] = file, classifier, scores
                yield _Scoring(name, classifier.estimator, dataset, folds)
            if not missing:
                done(True)


def _cached(file: Path) -> dict[str, float]:
    with suppress(FileNotFoundError, ValueError, AttributeError):
        return {key: value for key, value in json.loads(file.read_bytes()).items() if isinstance(value, float)}
    return {}
