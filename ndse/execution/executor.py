"""Where tasks run: in this process, on joblib's process pool, or on a Dask cluster."""

import logging
import os
import platform
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

from threadpoolctl import ThreadpoolController

import ndse
from ndse.core.checks import require_whole
from ndse.core.errors import InputError, NdseError
from ndse.core.processes import follow_parent

_log = logging.getLogger(__name__)

# Each worker has a task waiting behind the one that it runs, and no more are held in memory.
_TASKS_A_WORKER = 2
_CONNECT_SECONDS = 15
# DEAP and pymfe borrow the global random generators, so the threads of a Dask worker take turns.
_one_task = threading.Lock()

Progress = Callable[[int, int], object]
"""Is given the number of datasets that are settled and their total: when work starts, and after each one."""


class Work(Protocol):
    """Anything that can be sent to a worker. No other unfinished work has its name."""

    @property
    def name(self) -> str: ...

    def run(self) -> Any: ...


@dataclass(frozen=True)
class Call:
    """A call, as `Work`."""

    name: str
    run: Callable[[], Any]


@dataclass(frozen=True)
class Failed:
    """The outcome of work that raised. Whatever goes wrong, a plugin's bug included, costs only that task."""

    error: BaseException

    @property
    def reason(self) -> str:
        return str(self.error) if isinstance(self.error, NdseError) else f"{type(self.error).__name__}: {self.error}"


_DIED = Failed(NdseError("A worker process died more than once, perhaps for lack of memory. Try a smaller table."))


def perform(task: Work) -> Any:
    """Run a task on one thread, so that its result does not depend on the machine's cores."""
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return task.run()


@lru_cache(1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the pools takes longer than scoring a small table, and only an import can add one."""
    return ThreadpoolController()


class Workers(Protocol):
    """Takes tasks, and gives their outcomes back in any order."""

    @property
    def capacity(self) -> int:
        """The number of unfinished tasks that keeps every worker busy."""

    def submit(self, task: Work) -> None: ...

    def collect(self) -> tuple[str, Any]:
        """Wait for any task, and return its name and outcome."""

    def close(self) -> None:
        """Abandon the tasks that are left."""


def process_count(jobs: int) -> int:
    """The processes that `jobs` asks for."""
    if jobs == -1:
        import joblib

        return int(joblib.cpu_count())
    require_whole("jobs", jobs, minimum=1)
    return jobs


@contextmanager
def start_workers(jobs: int, scheduler: str | None = None) -> Iterator[Workers]:
    """The workers that `jobs` or `scheduler` asks for."""
    count = process_count(jobs)
    if scheduler is not None and jobs != 1:
        raise InputError("A cluster has its own workers. Give `jobs=` or `scheduler=`, not both.")
    workers: Workers = _Cluster(scheduler) if scheduler is not None else _Here() if jobs == 1 else _Pool(count)
    with closing(workers):
        yield workers


class _Here:
    capacity = 1

    def __init__(self) -> None:
        self._waiting: deque[Work] = deque()

    def submit(self, task: Work) -> None:
        self._waiting.append(task)

    def collect(self) -> tuple[str, Any]:
        task = self._waiting.popleft()
        try:
            return task.name, perform(task)
        except Exception as error:
            return task.name, Failed(error)

    def close(self) -> None:
        self._waiting.clear()


class _Pool:
    """One dead process breaks a whole pool. Its tasks then run again one by one, to find any culprit."""

    def __init__(self, processes: int) -> None:
        self._processes = processes
        self.capacity = _TASKS_A_WORKER * self._processes
        self._executor: Any = None
        self._running: dict[futures.Future[Any], Work] = {}
        self._suspects: deque[Work] = deque()
        self._waiting: deque[Work] = deque()

    def submit(self, task: Work) -> None:
        self._waiting.append(task)
        self._start_waiting()

    def collect(self) -> tuple[str, Any]:
        from joblib.externals.loky import BrokenProcessPool

        while True:
            self._start_waiting()
            alone = not self._running
            task = self._suspects.popleft() if alone else None
            future = _first_done(self._running) if task is None else self._start(task)
            task = task or self._running.pop(future)
            try:
                return task.name, future.result()
            except BrokenProcessPool:
                self.close()
                if alone:
                    return task.name, _DIED
                if not self._suspects:
                    _log.warning("A worker process died. Its work is being done again.")
                self._suspects.append(task)
            except Exception as error:
                return task.name, Failed(error)

    def _start_waiting(self) -> None:
        while self._waiting and not self._suspects:
            task = self._waiting.popleft()
            self._running[self._start(task)] = task

    def _start(self, task: Work) -> "futures.Future[Any]":
        from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

        if self._executor is None:
            threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
            self._executor = ProcessPoolExecutor(
                self._processes, initializer=follow_parent, initargs=(os.getpid(),), env=threads
            )
        try:
            future: futures.Future[Any] = self._executor.submit(perform, task)
        except BrokenProcessPool as error:
            future = futures.Future()
            future.set_exception(error)
        return future

    def close(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None


class _Cluster:
    """Dask itself gives a dead worker's tasks to the others."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise InputError("`scheduler=` needs Dask. Install it with: pip install 'ndse[dask]'") from error
        if not isinstance(address, str) or not address.strip():
            raise InputError("`scheduler=` needs an address, such as tcp://127.0.0.1:8786.")
        self._address, self._release = address, _release()
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except ValueError as error:
            raise InputError(
                f"{address!r} is not a scheduler's address ({error}). Give one such as tcp://127.0.0.1:8786."
            ) from error
        except OSError as error:
            raise NdseError(
                f"No Dask scheduler answers at {address}. Check the address, or start `dask scheduler`."
            ) from error
        self._running: dict[Any, str] = {}
        self._finished = distributed.as_completed(loop=self._client.loop)
        self._workers, self._counted = 0, -float("inf")
        self._refuse_other_versions()
        if not self._client.nthreads():
            _log.warning("The cluster has no workers yet. Start some with `dask worker %s`.", address)

    def _refuse_other_versions(self) -> None:
        """A worker that joins later is found out by its first task."""

        # Local, so that it is sent by value, and runs whatever the worker has installed.
        def installed() -> str | None:
            try:
                return str(__import__("ndse").__version__)
            except ImportError:
                return None

        with self._connected():
            versions = self._client.run(installed)
        for worker, theirs in versions.items():
            if theirs != _release():
                self.close()
                raise _other_version(worker, theirs, _release())

    @property
    def capacity(self) -> int:
        if time.monotonic() - self._counted > 1:
            with self._connected():
                self._workers, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return _TASKS_A_WORKER * max(self._workers, 1)

    def submit(self, task: Work) -> None:
        import cloudpickle

        with self._connected():
            # As bytes, so that Dask does not search the task for keys, and only workers need its plugins.
            packed = cloudpickle.dumps(task)
            future = self._client.submit(_perform_packed, packed, self._release, pure=False)
        self._running[future] = task.name
        self._finished.add(future)

    def collect(self) -> tuple[str, Any]:
        from distributed import KilledWorker

        with self._connected():
            future = next(self._finished)
            name = self._running.pop(future)
            if future.status != "error":
                return name, future.result()
            error = future.exception()
        if isinstance(error, VersionError):
            raise error
        return name, _DIED if isinstance(error, KilledWorker) else Failed(error)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise NdseError(
                f"The Dask cluster at {self._address} failed ({type(error).__name__}). Check that it is "
                "up and has ndse installed, then run the same command again to resume."
            ) from error

    def close(self) -> None:
        self._client.close()


class VersionError(NdseError):
    """A worker would make other bytes than the manifest's versions promise."""


def _release() -> str:
    return str(ndse.__version__)


def _other_version(worker: str, theirs: str | None, ours: str) -> VersionError:
    has = "no ndse" if theirs is None else f"ndse {theirs}"
    return VersionError(f"The Dask worker {worker} has {has}, and this is {ours}. Install the same version on both.")


def _perform_packed(packed: bytes, wanted: str) -> Any:
    import cloudpickle

    if _release() != wanted:
        raise _other_version(f"on {platform.node()}", _release(), wanted)
    with _one_task:
        return perform(cloudpickle.loads(packed))


def _first_done(running: dict["futures.Future[Any]", Work]) -> "futures.Future[Any]":
    done = futures.wait(running, return_when=futures.FIRST_COMPLETED).done
    return next(future for future in running if future in done)


def outcomes(workers: Workers, tasks: Iterable[Work]) -> Iterator[tuple[str, Any]]:
    """Each task's name and outcome, in any order. Tasks are drawn only as fast as the workers take them."""
    running = 0
    for task in tasks:
        workers.submit(task)
        running += 1
        while running >= workers.capacity:
            yield workers.collect()
            running -= 1
    for _ in range(running):
        yield workers.collect()
