"""Running a job's searches, one after another or in parallel, and saving them as they go."""

import math
import signal
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

from ndse.core.errors import NdseError
from ndse.core.loop import Callback, Search
from ndse.core.protocols import Score, Trial
from ndse.execution.callbacks import Every, TimeLimit, deferred_interrupt
from ndse.execution.job import Job
from ndse.generation.output import ResultFolder
from ndse.generation.result import Result, conclude

_SAVE_SECONDS = 2.0
_POLL_SECONDS = 0.2


def search_once(
    job: Job,
    number: int = 0,
    *,
    time: float | None = None,
    callbacks: Sequence[Callback] = (),
    checkpoint: Callable[[Result], object] | None = None,
    interrupted: Callable[[], bool] = bool,
) -> Result:
    """Find the job's dataset `number`. `checkpoint` is given the best so far every few seconds."""
    fitness = job.create(job.fitness)
    limit = TimeLimit(time)
    watchers: list[Callback] = [*callbacks, limit, lambda search: interrupted()]
    if checkpoint is not None:
        watchers.append(
            Every(
                _SAVE_SECONDS,
                lambda search: checkpoint(conclude(job, fitness, search, status="running", time=time)),
            )
        )
    search = job.search(fitness, number, watchers)
    if search.best is None:
        if interrupted():
            raise KeyboardInterrupt
        raise NdseError(
            f"None of the {search.evaluations} candidates had a defined cost. "
            "A feature may be undefined for this shape: leave it out, or change --rows or --columns."
        )
    status = "done"
    if search.evaluations < search.budget:
        status = "interrupted" if interrupted() else "time limit" if limit.reached else "stopped"
    return conclude(job, fitness, search, status=status, time=time)


class Searches:
    """Makes `count` datasets for one job, within `time` in all.

    After an interrupt, `results` holds what had been found and `interrupted` is set.
    """

    def __init__(self, job: Job, count: int, time: float | None, folder: ResultFolder | None) -> None:
        self._job = job
        self._count = count
        self._time = time
        self._folder = folder
        self.results: list[Result] = []
        self.interrupted = threading.Event()

    def run_in_turn(self, callbacks: Sequence[Callback]) -> None:
        with deferred_interrupt(self.interrupted.set), threadpool_limits(1):
            while len(self.results) < self._count and not self.interrupted.is_set():
                result = search_once(
                    self._job,
                    len(self.results),
                    time=self._time_each(1),
                    callbacks=callbacks,
                    checkpoint=None if self._folder is None else self.save,
                    interrupted=self.interrupted.is_set,
                )
                self.results.append(result)

    def run_in_parallel(self, jobs: int, callbacks: Sequence[Callback]) -> None:
        """Callbacks cannot reach into other processes, so they see each search once, when it has ended."""
        import joblib

        with tempfile.TemporaryDirectory() as scratch:
            stop_file = Path(scratch, "stop")

            def interrupt() -> None:
                self.interrupted.set()
                stop_file.touch()

            time = self._time_each(joblib.effective_n_jobs(jobs))
            # An earlier result must outlive searches that fail, so workers do not save over it as they go.
            folder = None if self._folder is None or self._folder.has_earlier else self._folder
            tasks = (
                joblib.delayed(_search_in_worker)(self._job, number, time, folder, stop_file)
                for number in range(self._count)
            )
            with deferred_interrupt(interrupt), joblib.parallel_config("loky", inner_max_num_threads=1):
                for result in joblib.Parallel(jobs, return_as="generator", initializer=_ignore_ctrl_c)(tasks):
                    if result is not None:
                        self.results.append(result)
                        self.save()
                        _replay(result, self._job.budget, callbacks)

    def save(self, *running: Result, report: bool = False) -> None:
        """Write the finished results, and any that is still `running`."""
        results = [*self.results, *running]
        if self._folder is not None and results:
            self._folder.write([one.dataset for one in results], [one.record for one in results], report=report)

    def _time_each(self, workers: int) -> float | None:
        return None if self._time is None else self._time / math.ceil(self._count / workers)


def _ignore_ctrl_c() -> None:
    """A terminal signals the workers too, but they stop when the parent says so."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _search_in_worker(
    job: Job, number: int, time: float | None, folder: ResultFolder | None, stop_file: Path
) -> Result | None:
    if stop_file.exists():
        return None
    stop = threading.Event()
    return search_once(
        job,
        number,
        time=time,
        callbacks=[Every(_POLL_SECONDS, lambda search: stop.set() if stop_file.exists() else None)],
        checkpoint=None if folder is None else lambda result: folder.write_dataset(number, result.dataset),
        interrupted=stop.is_set,
    )


def _replay(result: Result, budget: int, callbacks: Sequence[Callback]) -> None:
    best = Trial(None, result.dataset, Score(result.error))
    history = [(evaluation, cost) for evaluation, cost in result.record["improvements"]]
    for callback in callbacks:
        callback(Search(budget, result.evaluations, result.record["invalid"], best, history))
