"""Each learner's cross-validated score on each dataset, computed once and kept."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ndse.core import dataset as core
from ndse.core.dataset import Dataset, Ints
from ndse.core.errors import InputError
from ndse.execution.executor import Call, Failed, Workers, outcomes
from ndse.generation.output import json_bytes
from ndse.io.atomic import remove_leftovers, write_atomically
from ndse.learners.cross_validation import cross_validated_score
from ndse.learners.folds import assign_folds
from ndse.learners.portfolio import named_choices
from ndse.learners.tasks import LEARNING, Learning
from ndse.learners.terms import level_counts
from ndse.learners.training import with_indicators
from ndse.store.digests import digest
from ndse.studies.fingerprints import fingerprint, legacy_fingerprint

# A column of more levels would swamp the others with its indicators.
_MOST_INDICATORS = 50


class Learner:
    """An unfitted, seeded estimator. `preset` is its name among ndse's own, if it is one of them."""

    def __init__(self, name: str, choice: Any, learning: Learning) -> None:
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name):
            raise InputError(f"{name!r} cannot name a {learning.kind}'s column. Use letters, digits, '_', '.' and '-'.")
        self.name, self.estimator = name, learning.make(choice, 0)
        self.preset = choice if isinstance(choice, str) and choice in learning.presets else None
        self.fingerprint, self.legacy_fingerprint = fingerprint(self.estimator), legacy_fingerprint(self.estimator)


def portfolio_of(given: Any, task: core.Task = "classification") -> list[Learner]:
    """The learners that `named_choices` finds. None is the task's default ones."""
    learning, kind = LEARNING[task], LEARNING[task].kind
    portfolio = [Learner(*one, learning) for one in named_choices(learning.portfolio if given is None else given)]
    names = [one.name for one in portfolio]
    if not names:
        raise InputError(f"No {kind} was named. Give some of {', '.join(learning.presets)}, or leave out `{kind}s=`.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two {kind}s are named {twice[0]!r}. Name them apart, as NAME={kind.upper()} or in a dict.")
    return portfolio


def indicator_counts(dataset: Dataset) -> Ints:
    """Each column's number of levels if it is to become indicators, and else 0. Two levels need none."""
    levels = level_counts(dataset)
    return levels * ((levels > 2) & (levels <= _MOST_INDICATORS))


def real_folds(dataset: Dataset) -> Ints:
    """A real dataset's folds, which keep equal rows together as a suite's do."""
    return assign_folds(dataset, seed=0)


@dataclass(eq=False)
class Scores:
    """One dataset's score by learner, and the reason for each that failed."""

    values: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


Scored = tuple[Dataset, Ints, Scores]
"""A dataset, its folds, and where its scores go."""


class Scorer:
    """Keeps a file for each dataset in `cache`, named after its content. A failure is not kept, and is tried again.

    Learners see gaps as `Dataset` fills them, and nominal columns as codes or, with `one_hot`, as indicators.
    """

    def __init__(self, portfolio: Sequence[Learner], cache: Path, workers: Workers, *, one_hot: bool = False) -> None:
        self.portfolio, self._cache, self._workers, self._one_hot = portfolio, cache, workers, one_hot
        self._pending: dict[str, tuple[Path, Learner, Scores]] = {}
        cache.mkdir(parents=True, exist_ok=True)
        remove_leftovers(cache)

    def score(self, datasets: Iterable[Scored], done: Callable[[bool], object] = lambda cached: None) -> None:
        """Complete each one's `Scores`, and tell `done` whether the cache had them all."""
        for name, outcome in outcomes(self._workers, self._tasks(datasets, done)):
            file, learner, scores = self._pending.pop(name)
            if isinstance(outcome, Failed):
                scores.failures[learner.name] = " ".join(outcome.reason.split())
            else:
                scores.values[learner.name] = outcome
                kept = {**_cached(file), learner.fingerprint: outcome}
                write_atomically(file, json_bytes(dict(sorted(kept.items()))))
            if len(scores.values) + len(scores.failures) == len(self.portfolio):
                done(False)

    def _tasks(self, datasets: Iterable[Scored], done: Callable[[bool], object]) -> Iterator[Call]:
        for number, (dataset, folds, scores) in enumerate(datasets):
            if self._one_hot:
                dataset = Dataset(with_indicators(dataset.X, indicator_counts(dataset)), dataset.y, task=dataset.task)
            file = self._cache / f"{digest([digest(dataset), folds])[:32]}.json"
            cached = _cached(file)
            for one in self.portfolio:
                if (known := cached.get(one.fingerprint, cached.get(one.legacy_fingerprint))) is not None:
                    scores.values[one.name] = known
            missing = [one for one in self.portfolio if one.name not in scores.values]
            for learner in missing:
                name = f"{number} {learner.name}"
                self._pending[name] = file, learner, scores
                yield Call(name, partial(cross_validated_score, learner.estimator, dataset, folds))
            if not missing:
                done(True)


def _cached(file: Path) -> dict[str, float]:
    with suppress(FileNotFoundError, ValueError, AttributeError):
        return {key: value for key, value in json.loads(file.read_bytes()).items() if isinstance(value, float)}
    return {}
