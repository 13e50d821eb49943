"""Running bouts on the workers: keeping them for a later run, and watching how the learners behave."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from ndse.contrasts.referee import Referee
from ndse.core.errors import InputError
from ndse.execution.executor import Call, Failed, Progress, Workers, outcomes
from ndse.learners.holdout import Holdout
from ndse.store.digests import digest
from ndse.store.layout import Record
from ndse.store.listed import ListedFolder

_log = logging.getLogger(__name__)

# After a hang, a learner still gets this many times the CPU seconds of its slowest success, and these seconds.
_PATIENCE, _LEAST_SECONDS = 20, 1.0
_FAILURES_TO_GIVE_UP = 40

Task = Callable[[Referee], Any]


class Tournament:
    """All of a contrast's work goes through `play` or `run`.

    Attributes
    ----------
    failures : list of dict
        Each failed attempt, as `Referee` records it.
    """

    def __init__(
        self, holdout: Holdout, folder: ListedFolder, workers: Workers, steps: int, progress: Progress | None
    ) -> None:
        self.holdout, self.folder, self.failures = holdout, folder, list[Record]()
        self._workers, self._steps, self._done = workers, steps, 0
        self._progress = progress or (lambda done, total: None)
        self._slowest: dict[str, float] = {}
        self._losses: Counter[str] = Counter()
        self.advance(0)

    @property
    def given_up(self) -> list[str]:
        """The learners that have failed often, and never worked."""
        counts = Counter(failure["learner"] for failure in self.failures)
        return [name for name, count in counts.items() if count >= _FAILURES_TO_GIVE_UP and name not in self._slowest]

    def play(self, name: str, subject: Any, tasks: Sequence[Task]) -> list[Record]:
        """The bouts that the tasks return, unless an earlier run has noted them for the same `subject`."""
        key, note = digest(subject), self.folder.recall(name)
        if note is not None and note["subject"] == key:
            bouts: list[Record] = note["bouts"]
            self._watch(bouts)
            self.advance(len(bouts))
        else:
            by_place = {}
            for place, bout in self.run({str(place): task for place, task in enumerate(tasks)}):
                by_place[int(place)] = bout
                self._watch([bout])
                self.advance(1)
            bouts = [by_place[place] for place in range(len(tasks))]
        self.failures += [failure for bout in bouts for failure in bout["failures"]]
        if len(self.holdout.estimators) - len(self.given_up) < 2:
            self.require_two_that_work()
        # Until two learners work, the folder stays free for a run with mended ones.
        if len(self._slowest) >= 2 and (note is None or note["subject"] != key):
            self.folder.note(name, subject=key, bouts=bouts)
        return bouts

    def run(self, tasks: Mapping[str, Task]) -> Iterator[tuple[str, Any]]:
        """Each task's name and outcome, in any order."""
        given_up = self.given_up
        calls = (Call(name, partial(task, self._referee(given_up))) for name, task in tasks.items())
        for name, outcome in outcomes(self._workers, calls):
            if isinstance(outcome, Failed):
                raise outcome.error
            yield name, outcome

    def advance(self, steps: int) -> None:
        self._done += steps
        self._progress(self._done, self._steps)

    def finish(self) -> None:
        """A pair without a design has had no steps."""
        self.advance(self._steps - self._done)

    def require_two_that_work(self) -> None:
        if len(self._slowest) < 2:
            failure = next(one for one in self.failures if one["learner"] not in self._slowest)
            # Backticks would make the learner's own keywords read as ndse's.
            reason = failure["reason"].rstrip(".").replace("`", "'")
            raise InputError(
                f"{failure['learner']} fails on every dataset, which leaves no pair to compare. "
                f"{reason}. Mend it, or change `scoring=`, `where=` or `timeout=`."
            )

    def _watch(self, bouts: Iterable[Record]) -> None:
        for bout in bouts:
            for name, seconds in bout["seconds"].items():
                self._slowest[name] = max(seconds, self._slowest.get(name, 0))
            for failure in (one for one in bout["failures"] if one["was_lost"]):
                if not self._losses[name := failure["learner"]]:
                    _log.warning("%s did not finish on a dataset, and the run goes on. %s", name, failure["reason"])
                self._losses[name] += 1

    def _referee(self, given_up: Sequence[str]) -> Referee:
        return Referee(
            self.holdout, {name: self._limit(name) for name in self.holdout.estimators if name not in given_up}
        )

    def _limit(self, name: str) -> float:
        """Each hang halves it, or a learner that often hangs would take hours."""
        timeout = self.holdout.timeout
        assert timeout is not None
        least = max(_PATIENCE * self._slowest.get(name, 0), _LEAST_SECONDS)
        return min(timeout, max(timeout * 0.5 ** self._losses[name], least))
