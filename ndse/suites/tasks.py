"""Work as it runs on a worker, such as one dataset's search. A worker reads and writes no file."""

import json
import sys
import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

from threadpoolctl import ThreadpoolController

from ndse.core.errors import NdseError
from ndse.execution.job import Job
from ndse.generation.output import json_bytes, versions
from ndse.generation.searches import search_once
from ndse.io.writers import serialise
from ndse.suites.folds import assign_folds, folds_file
from ndse.suites.placement import Zone, search_for_landing

# DEAP and pymfe borrow the global random generators, so two searches in one process would disturb each other.
_one_search = threading.Lock()


class Work(Protocol):
    """Anything that can be sent to a worker. No other unfinished work has its name."""

    @property
    def name(self) -> str: ...

    def run(self) -> Any: ...


@dataclass(frozen=True)
class Task:
    """A dataset to make. With a `zone`, the search keeps the candidate that lands best in it."""

    name: str
    job: Job
    time: float | None
    format: str
    zone: Zone | None = None

    def run(self) -> "Made":
        if self.zone is None:
            result = search_once(self.job, time=self.time)
        else:
            result = search_for_landing(self.job, self.zone, self.time)
        record = {key: value for key, value in result.record.items() if key != "improvements"}
        return Made(
            json.loads(json_bytes({**record, "versions": versions()})),
            serialise(result.dataset, self.format),
            folds_file(assign_folds(result.dataset, self.job.seed)),
        )


@dataclass(frozen=True)
class Made:
    """A dataset's facts as JSON values, and the contents of its two files."""

    record: dict[str, Any]
    dataset: bytes
    folds: bytes


@dataclass(frozen=True)
class Failed:
    """Why a piece of work has no result."""

    reason: str

    @classmethod
    def of(cls, error: BaseException) -> "Failed":
        return cls(str(error) if isinstance(error, NdseError) else f"{type(error).__name__}: {error}")


Outcome = Made | Failed


def perform(task: Work) -> Any:
    """What a task returns, or `Failed`. Whatever goes wrong in it, a plugin's bug included, costs only this task."""
    try:
        with _one_search, _thread_pools().limit(limits=1):
            return task.run()
    except Exception as error:
        return Failed.of(error)


def _thread_pools() -> ThreadpoolController:
    """Finding the pools takes longer than scoring a small table, and only an import can add one."""
    return _pools_among(len(sys.modules))


@lru_cache(1)
def _pools_among(modules: int) -> ThreadpoolController:
    return ThreadpoolController()
