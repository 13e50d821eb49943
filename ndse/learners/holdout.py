"""Scores from one fit and fresh rows, for data that has a model to draw them from."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from ndse.core.dataset import Dataset, Floats, Task
from ndse.core.errors import InputError, NdseError
from ndse.learners.cross_validation import scorer_named
from ndse.learners.estimators import make_estimator, without_warnings
from ndse.learners.sandbox import LostCallError, call_within
from ndse.learners.tasks import LEARNING

TEST_ROWS = 1000
TIMEOUT = 60.0


class RowSource(Protocol):
    def draw(self, rows: int, rng: np.random.Generator) -> Dataset: ...


class Split(NamedTuple):
    train: Dataset
    test: Dataset


def fresh_split(model: RowSource, rows: int, rng: np.random.Generator, test_rows: int = TEST_ROWS) -> Split:
    """Two independent draws, without a twin's ids."""
    return Split(model.draw(rows, rng).measurable(), model.draw(test_rows, rng).measurable())


class Attempt(NamedTuple):
    """One learner on one split. Its score is NaN if it has a `failure`. `seconds` is the CPU time that it took."""

    score: float
    seconds: float
    failure: str | None = None
    was_lost: bool = False


@dataclass(frozen=True, eq=False)
class Attempts:
    """Several learners on one split, by name."""

    by_name: dict[str, Attempt]

    @property
    def scores(self) -> Floats:
        return np.array([attempt.score for attempt in self.by_name.values()])

    @property
    def failures(self) -> dict[str, str]:
        return {name: attempt.failure for name, attempt in self.by_name.items() if attempt.failure is not None}


class Holdout:
    """Trains learners on some rows and scores them on others. One that fails, crashes or hangs costs only its score.

    It can be sent to a worker.

    Parameters
    ----------
    choices : mapping
        From a name to what `make_estimator` takes.
    task : {"classification", "regression"}
    scoring : str or callable, optional
        As scikit-learn takes it. By default the task's own score.
    timeout : float or None
        The seconds that a learner has to fit and be scored, in a child process. With None it runs in this one.

    Examples
    --------
    >>> import ndse
    >>> iris, is_even = ndse.load("iris"), np.arange(150) % 2 == 0
    >>> holdout = Holdout({"bayes": "nb"}, "classification", "accuracy", timeout=None)
    >>> holdout(Split(iris.take(is_even), iris.take(~is_even))).scores
    array([0.96])
    """

    def __init__(
        self, choices: Mapping[str, Any], task: Task, scoring: Any = None, *, timeout: float | None = TIMEOUT
    ) -> None:
        if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < 1e9):
            raise InputError(f"`timeout=` must be a number of seconds above 0, not {timeout!r}.")
        learning = LEARNING[task]
        self.task, self.timeout = task, timeout
        self.has_own_score = scoring is None or scoring == learning.scoring
        self.scorer = learning.score if self.has_own_score else scorer_named(scoring)
        make = learning.make if self.has_own_score else partial(_seeded, task)
        self.estimators = {name: make(choice, None) for name, choice in choices.items()}

    def __call__(self, split: Split, seed: int = 0) -> Attempts:
        """Every learner's attempt. `seed` goes to those that have none of their own."""
        return Attempts({name: self.attempt(name, split, seed) for name in self.estimators})

    def attempt(self, name: str, split: Split, seed: int = 0, timeout: float | None = None) -> Attempt:
        """One learner's attempt, with any `timeout` in place of the usual one."""
        call = partial(_attempt, self.estimators[name], self.scorer, self.task, _arrays(split), seed)
        seconds = timeout or self.timeout
        try:
            return call() if seconds is None else call_within(seconds, call)
        except LostCallError as error:
            return Attempt(math.nan, 0.0, str(error), was_lost=True)

    def chance(self, split: Split) -> float:
        """The score of a learner that ignores the columns, or -inf if the scorer cannot judge one."""
        from sklearn.dummy import DummyClassifier, DummyRegressor

        if self.has_own_score:
            return LEARNING[self.task].chance
        dummy = DummyClassifier() if self.task == "classification" else DummyRegressor()
        attempt = _attempt(dummy, self.scorer, self.task, _arrays(split), 0)
        return -math.inf if attempt.failure else attempt.score


def _arrays(split: Split) -> list[np.ndarray]:
    return [*split.train, *split.test]


def _seeded(task: Task, choice: Any, seed: int | None) -> Any:
    return make_estimator(choice, seed, LEARNING[task].kind, LEARNING[task].presets)


def _attempt(estimator: Any, scorer: Any, task: Task, arrays: list[np.ndarray], seed: int) -> Attempt:
    # Copies, since a learner may write to its input.
    X, y, tested_X, tested_y = (np.array(values, order="C") for values in arrays)
    started = time.process_time()
    try:
        with without_warnings():
            fitted = _seeded(task, estimator, seed)
            fitted.fit(X, y)
            score = float(scorer(fitted, tested_X, tested_y))
        if not math.isfinite(score):
            raise NdseError(f"Its score is {score}.")
    except (Exception, SystemExit) as error:
        reason = str(error) if isinstance(error, NdseError) else f"{type(error).__name__}: {error}"
        return Attempt(math.nan, time.process_time() - started, " ".join(reason.split()))
    return Attempt(score, time.process_time() - started)
