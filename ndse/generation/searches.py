"""Running a job's searches, and saving them as they go."""

import logging
import math
import pickle
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from ndse.core.errors import NdseError
from ndse.core.loop import Callback, Search
from ndse.core.protocols import Score, Trial
from ndse.execution.callbacks import Every, TimeLimit, UndefinedFeatures, clock, deferred_interrupt
from ndse.execution.executor import Call, Failed, outcomes, process_count, start_workers
from ndse.execution.job import Job
from ndse.generation.output import ResultFolder
from ndse.generation.result import Result, conclude
from ndse.io.atomic import write_atomically

_log = logging.getLogger(__name__)

_SAVE_SECONDS = 2.0
_MOST_NAMED = 5


def search_once(
    job: Job,
    number: int = 0,
    *,
    callbacks: Sequence[Callback] = (),
    checkpoint: Callable[[Result], object] | None = None,
    interrupted: Callable[[], bool] = bool,
    guide: Any = None,
    spent: float = 0.0,
) -> Result:
    """Find the job's dataset `number`. `checkpoint` is given the best so far every few seconds.

    A `guide` scores the candidates in place of its own `fitness`, and keeps the `best` of them itself.
    `spent` seconds of the job's time have gone on preparing it.
    """
    limit = TimeLimit(job.time and job.time - spent)
    fitness = job.create(job.fitness) if guide is None else guide.fitness
    method, undefined = job.create_method(fitness), UndefinedFeatures(job.extractor.names if job.extractor else ())
    callbacks = [*callbacks, *([guide.observe] if guide else []), limit, undefined, lambda search: interrupted()]
    if checkpoint is not None:
        callbacks.append(Every(_SAVE_SECONDS, lambda now: checkpoint(conclude(job, method, fitness, now, "running"))))
    search = job.search(guide or fitness, number, callbacks, method)
    if search.best is None:
        if interrupted():
            raise KeyboardInterrupt
        names = [name for name, count in undefined.counts.most_common(_MOST_NAMED) if count > search.evaluations / 2]
        names = names or [name for name, _ in undefined.counts.most_common(_MOST_NAMED)]
        cause = f"{', '.join(names)} had no value" if names else "A feature may be undefined for this shape"
        raise NdseError(
            f"None of the {search.evaluations} candidates had a defined cost. {cause}: "
            "leave that out of the target, or change `rows=` or `columns=`."
        )
    status = "done"
    if search.evaluations < search.budget:
        status = "interrupted" if interrupted() else "time limit" if limit.reached else "stopped"
    return conclude(job, method, fitness, search if guide is None else replace(search, best=guide.best), status)


def run_searches(
    job: Job,
    folder: ResultFolder | None,
    *,
    count: int = 1,
    jobs: int = 1,
    callbacks: Sequence[Callback] = (),
    started: float | None = None,
) -> list[Result]:
    """Make `count` datasets, within the job's time since the `clock` read `started`.

    An interrupt is raised again once they are saved.
    """
    processes, stop, results = min(process_count(jobs), count), threading.Event(), _Results(folder)
    rounds = math.ceil(count / processes)
    job, spent = replace(job, time=job.time and job.time / rounds), (clock() - (started or clock())) / rounds
    if folder is not None:
        folder.require_room(count, models=job.has_model)

    def here(number: int) -> Result:
        checkpoint = None if folder is None else partial(results.keep, number)
        return search_once(
            job, number, callbacks=callbacks, checkpoint=checkpoint, interrupted=stop.is_set, spent=spent
        )

    with ExitStack() as stack:
        search: Callable[[int], Result | None] = here
        signals: list[Callable[[], object]] = [stop.set]
        if processes > 1:
            mailbox = stack.enter_context(_mailbox(results))
            search = partial(_search_in_worker, mailbox, job, spent, folder is not None)
            signals.append((mailbox / "stop").touch)
        stack.enter_context(deferred_interrupt(*signals))
        numbers = takewhile(lambda number: not stop.is_set(), range(count))
        tasks = (Call(str(number), partial(search, number)) for number in numbers)
        for name, outcome in outcomes(stack.enter_context(start_workers(processes)), tasks):
            if isinstance(outcome, Failed):
                raise outcome.error
            if outcome is not None:
                results.keep(int(name), outcome, save=processes > 1)
                _replay(outcome, job.budget, callbacks if processes > 1 else ())
    if folder is not None:
        folder.finish(results.in_order())
    if stop.is_set():
        raise KeyboardInterrupt
    return results.in_order()


class _Results:
    """Each search's best so far, which is saved as it comes."""

    def __init__(self, folder: ResultFolder | None) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._found: dict[int, Result] = {}
        self._refused = False

    def keep(self, number: int, result: Result, *, save: bool = True) -> None:
        with self._lock:
            if number not in self._found or self._found[number].record["status"] == "running":
                self._found[number] = result
            if save and self._folder is not None:
                self._checkpoint(self._folder)

    def _checkpoint(self, folder: ResultFolder) -> None:
        try:
            folder.write(self.in_order(), final=False)
        except PermissionError as error:
            if not self._refused:
                _log.warning("%s cannot be replaced, so close it if it is open. The search goes on.", error.filename)
            self._refused = True

    def in_order(self) -> list[Result]:
        return [self._found[number] for number in sorted(self._found)]


@contextmanager
def _mailbox(results: _Results) -> Iterator[Path]:
    """A private folder in which workers leave their best so far, and look for the order to stop."""
    closed = threading.Event()

    def collect(mailbox: Path) -> None:
        while not closed.wait(_SAVE_SECONDS):
            for file in list(mailbox.glob("[0-9]*")):
                # A save that fails here is tried again, and reported, when a search ends.
                with suppress(OSError, NdseError):
                    results.keep(int(file.name), pickle.loads(file.replace(mailbox / "opened").read_bytes()))

    with tempfile.TemporaryDirectory() as scratch:
        (thread := threading.Thread(target=collect, args=[Path(scratch)], daemon=True)).start()
        try:
            yield Path(scratch)
        finally:
            closed.set()
            thread.join()


def _search_in_worker(mailbox: Path, job: Job, spent: float, saves: bool, number: int) -> Result | None:
    """None if the parent asks it to stop before it has found anything."""

    def post(result: Result) -> None:
        with suppress(OSError, pickle.PicklingError, AttributeError):
            write_atomically(mailbox / str(number), pickle.dumps(replace(result, real=None)))

    stopped = (mailbox / "stop").exists
    with suppress(KeyboardInterrupt):
        if not stopped():
            return search_once(job, number, checkpoint=post if saves else None, interrupted=stopped, spent=spent)
    return None


def _replay(result: Result, budget: int, callbacks: Sequence[Callback]) -> None:
    """Callbacks cannot reach into other processes, so they see such a search once, when it has ended."""
    best = Trial(None, result.dataset, Score(result.error))
    history = [(evaluation, cost) for evaluation, cost in result.record["improvements"]]
    for callback in callbacks:
        callback(Search(budget, result.evaluations, result.record["invalid"], best, history))
