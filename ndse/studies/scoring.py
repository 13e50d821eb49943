"""Each learner's cross-validated score on each dataset, computed once and kept."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ndse.core.dataset import Dataset, Ints
from ndse.execution.executor import Call, Failed, Workers, outcomes
from ndse.generation.output import json_bytes
from ndse.io.atomic import remove_leftovers, write_atomically
from ndse.learners.cross_validation import cross_validated_score
from ndse.learners.portfolio import Learner
from ndse.learners.training import indicator_counts, with_indicators
from ndse.store.digests import digest
from ndse.studies.first_cache import first_fingerprint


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
        self._first_keys = {one.name: first_fingerprint(one.estimator) for one in portfolio}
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
                if (known := cached.get(one.fingerprint, cached.get(self._first_keys[one.name]))) is not None:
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
