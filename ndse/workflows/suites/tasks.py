"""One dataset's search, as it runs on a worker. A worker reads and writes no file."""

import json
import threading
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from ndse.core.errors import NdseError
from ndse.data.writers import serialise
from ndse.workflows.job import Job
from ndse.workflows.output import json_bytes, versions
from ndse.workflows.searches import search_once
from ndse.workflows.suites.folds import assign_folds, folds_file
from ndse.workflows.suites.landing import Zone, search_for_landing

# DEAP and pymfe borrow the global random generators, so two searches in one process would disturb each other.
_one_search = threading.Lock()


@dataclass(frozen=True)
class Task:
    """A dataset to make. With a `zone`, the search keeps the candidate that lands best in it."""

    name: str
    job: Job
    time: float | None
    format: str
    zone: Zone | None = None


@dataclass(frozen=True)
class Made:
    """A dataset's facts as JSON values, and the contents of its two files."""

    record: dict[str, Any]
    dataset: bytes
    folds: bytes


@dataclass(frozen=True)
class Failed:
    """Why there is no dataset."""

    reason: str

    @classmethod
    def of(cls, error: BaseException) -> "Failed":
        return cls(str(error) if isinstance(error, NdseError) else f"{type(error).__name__}: {error}")


Outcome = Made | Failed


def perform(task: Task) -> Outcome:
    """Run a task. Whatever goes wrong in it, a plugin's bug included, costs only this dataset."""
    try:
        with _one_search, threadpool_limits(1):
            if task.zone is None:
                result = search_once(task.job, time=task.time)
            else:
                result = search_for_landing(task.job, task.zone, task.time)
        record = {key: value for key, value in result.record.items() if key != "improvements"}
        return Made(
            json.loads(json_bytes({**record, "versions": versions()})),
            serialise(result.dataset, task.format),
            folds_file(assign_folds(result.dataset, task.job.seed)),
        )
    except Exception as error:
        return Failed.of(error)
