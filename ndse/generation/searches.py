"""Running a job's searches, and saving them as they go."""

import math
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from ndse.core.errors import NdseError
from ndse.core.loop import Callback, Search
from ndse.core.protocols import Score, Trial
from ndse.execution.callbacks import Every, TimeLimit, deferred_interrupt
from ndse.execution.executor import Failed, Task, outcomes, process_count, start_workers
from ndse.execution.job import Job
from ndse.generation.output import ResultFolder
from ndse.generation.result import Result, conclude

_SAVE_SECONDS = 2.0


def search_once(
    job: Job,
    number: int = 0,
    *,
    callbacks: Sequence[Callback] = (),
    checkpoint: Callable[[Result], object] | None = None,
    interrupted: Callable[[], bool] = bool,
    guide: Any = None,
) -> Result:
    """Find the job's dataset `number`. `checkpoint` is given the best so far every few seconds.

    A `guide` scores the candidates in place of its own `fitness`, and keeps the `best` of them itself.
    """
    fitness, limit = job.create(job.fitness) if guide is None else guide.fitness, TimeLimit(job.time)
    callbacks = [*callbacks, limit, lambda search: interrupted()]
    if checkpoint is not None:
        callbacks.append(Every(_SAVE_SECONDS, lambda search: checkpoint(conclude(job, fitness, search, "running"))))
    search = job.search(guide or fitness, number, callbacks)
    if search.best is None:
        if interrupted():
            raise KeyboardInterrupt
        raise NdseError(
            f"None of the {search.evaluations} candidates had a defined cost. "
            "A feature may be undefined for this shape: leave it out, or change `rows=` or `columns=`."
        )
    status = "done"
    if search.evaluations < search.budget:
        status = "interrupted" if interrupted() else "time limit" if limit.reached else "stopped"
    return conclude(job, fitness, search if guide is None else replace(search, best=guide.best), status)


def run_searches(
    job: Job, folder: ResultFolder | None, *, count: int = 1, jobs: int = 1, callbacks: Sequence[Callback] = ()
) -> list[Result]:
    """Make `count` datasets, within the job's time in all. An interrupt is raised again once they are saved."""
    processes, stop = min(process_count(jobs), count), threading.Event()
    job = replace(job, time=job.time and job.time / math.ceil(count / processes))
    results: dict[int, Result] = {}

    def save(*running: Result, report: bool = False) -> None:
        found = [*(results[number] for number in sorted(results)), *running]
        if folder is not None and found:
            folder.write([one.dataset for one in found], [one.record for one in found], report=report)

    search: Callable[[Job, int], Result | None]
    signals: list[Callable[[], object]]
    with ExitStack() as stack:
        if processes == 1:
            signals = [stop.set]
            checkpoint = None if folder is None else save
            search = partial(search_once, callbacks=callbacks, checkpoint=checkpoint, interrupted=stop.is_set)
        else:
            stop_file = Path(stack.enter_context(tempfile.TemporaryDirectory()), "stop")
            signals, search = [stop.set, stop_file.touch], partial(_search_in_worker, stop_file)
        stack.enter_context(deferred_interrupt(*signals))
        numbers = takewhile(lambda number: not stop.is_set(), range(count))
        tasks = (Task(str(number), partial(search, job, number)) for number in numbers)
        for name, outcome in outcomes(stack.enter_context(start_workers(processes)), tasks):
            if isinstance(outcome, Failed):
                raise outcome.error
            if outcome is None:
                continue
            results[int(name)] = outcome
            if processes > 1:
                save()
                _replay(outcome, job.budget, callbacks)
    save(report=True)
    if stop.is_set():
        raise KeyboardInterrupt
    return [results[number] for number in range(count)]


def _search_in_worker(stop_file: Path, job: Job, number: int) -> Result | None:
    """None if the parent asks it to stop before it has found anything."""
    with suppress(KeyboardInterrupt):
        return None if stop_file.exists() else search_once(job, number, interrupted=stop_file.exists)
    return None


def _replay(result: Result, budget: int, callbacks: Sequence[Callback]) -> None:
    """Callbacks cannot reach into other processes, so they see such a search once, when it has ended."""
    best = Trial(None, result.dataset, Score(result.error))
    history = [(evaluation, cost) for evaluation, cost in result.record["improvements"]]
    for callback in callbacks:
        callback(Search(budget, result.evaluations, result.record["invalid"], best, history))
