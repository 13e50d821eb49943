"""Each classifier's cross-validated AUROC on each dataset, computed once and kept."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset, Ints
from ndse.core.errors import InputError, NdseError
from ndse.execution.executor import Failed, Task, Workers, outcomes
from ndse.generation.output import json_bytes
from ndse.io.atomic import remove_leftovers, write_atomically
from ndse.learners.classifiers import NAMES, make_classifier, scores_of, without_warnings
from ndse.learners.portfolio import named_choices
from ndse.learners.roc import areas, grades_of
from ndse.studies.fingerprints import fingerprint, legacy_fingerprint
from ndse.suites.folds import assign_folds
from ndse.suites.members import digest

DEFAULT = ("nb", "knn", "tree", "logistic", "rbf", "forest")


class Classifier:
    """An unfitted, seeded estimator. `preset` is its name among ndse's own, if it is one of them."""

    def __init__(self, name: str, choice: Any) -> None:
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name):
            raise InputError(f"{name!r} cannot name a classifier's column. Use letters, digits, '_', '.' and '-'.")
        self.name, self.estimator = name, make_classifier(choice)
        self.preset = choice if isinstance(choice, str) and choice in NAMES else None
        self.fingerprint, self.legacy_fingerprint = fingerprint(self.estimator), legacy_fingerprint(self.estimator)


def portfolio_of(classifiers: Any) -> list[Classifier]:
    """The classifiers that `named_choices` finds. None is the default ones."""
    portfolio = [Classifier(*one) for one in named_choices(DEFAULT if classifiers is None else classifiers)]
    names = [one.name for one in portfolio]
    if not names:
        raise InputError(f"No classifier was named. Give some of {', '.join(NAMES)}, or leave out `classifiers=`.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two classifiers are named {twice[0]!r}. Name them apart, as NAME=CLASSIFIER or in a dict.")
    return portfolio


def cross_validated_auroc(estimator: Any, dataset: Dataset, folds: Ints) -> float:
    """The mean over the folds, and within each over the classes that it both trains on and tests."""
    from sklearn.base import clone

    X, y = dataset
    means = []
    for fold in np.unique(folds):
        tested = folds == fold
        if len(np.unique(y[tested])) < 2 or len(np.unique(y[~tested])) < 2:
            continue
        with without_warnings():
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


class Scorer:
    """Keeps a file for each dataset in `cache`, named after its content. A failure is not kept, and is tried again."""

    def __init__(self, portfolio: Sequence[Classifier], cache: Path, workers: Workers) -> None:
        self.portfolio, self._cache, self._workers = portfolio, cache, workers
        self._pending: dict[str, tuple[Path, Classifier, Scores]] = {}
        cache.mkdir(parents=True, exist_ok=True)
        remove_leftovers(cache)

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

    def _tasks(self, datasets: Iterable[Scored], done: Callable[[bool], object]) -> Iterator[Task]:
        for number, (dataset, folds, scores) in enumerate(datasets):
            file = self._cache / f"{digest([digest(dataset), folds])[:32]}.json"
            cached = _cached(file)
            for one in self.portfolio:
                if (known := cached.get(one.fingerprint, cached.get(one.legacy_fingerprint))) is not None:
                    scores.auroc[one.name] = known
            missing = [one for one in self.portfolio if one.name not in scores.auroc]
            for classifier in missing:
                name = f"{number} {classifier.name}"
                self._pending[name] = file, classifier, scores
                yield Task(name, partial(cross_validated_auroc, classifier.estimator, dataset, folds))
            if not missing:
                done(True)


def _cached(file: Path) -> dict[str, float]:
    with suppress(FileNotFoundError, ValueError, AttributeError):
        return {key: value for key, value in json.loads(file.read_bytes()).items() if isinstance(value, float)}
    return {}
