"""One dataset of a suite, as a worker makes it. A worker reads and writes no file."""

import json
from dataclasses import dataclass
from typing import Any

from ndse.execution.executor import Failed
from ndse.execution.job import Job
from ndse.generation.output import json_bytes, model_file, versions
from ndse.generation.searches import search_once
from ndse.io.writers import serialise
from ndse.suites.folds import assign_folds, folds_file
from ndse.suites.placement import Placement, Zone


@dataclass(frozen=True)
class Made:
    """A dataset's facts as JSON values, and the contents of its files."""

    record: dict[str, Any]
    dataset: bytes
    folds: bytes
    model: bytes | None


Outcome = Made | Failed


def make_dataset(job: Job, format: str, zone: Zone | None = None) -> Made:
    """With a `zone`, the search keeps the candidate that is placed best in it."""
    result = search_once(job, guide=zone and Placement(job, zone))
    record = {key: value for key, value in result.record.items() if key != "improvements"}
    return Made(
        json.loads(json_bytes({**record, "versions": versions()})),
        serialise(result.dataset, format),
        folds_file(assign_folds(result.dataset, job.seed)),
        model_file(result),
    )
