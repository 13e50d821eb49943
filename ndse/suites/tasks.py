"""One dataset of a suite, as a worker makes it."""

from ndse.execution.executor import Failed
from ndse.execution.job import Job
from ndse.generation.output import model_file, versions
from ndse.generation.searches import search_once
from ndse.store.made import Made
from ndse.suites.placement import Placement, Zone

Outcome = Made | Failed


def make_dataset(job: Job, format: str, zone: Zone | None = None) -> Made:
    """With a `zone`, the search keeps the candidate that is placed best in it."""
    result = search_once(job, guide=zone and Placement(job, zone))
    record = {key: value for key, value in result.record.items() if key != "improvements"}
    return Made.of(result.dataset, {**record, "versions": versions()}, format, seed=job.seed, model=model_file(result))
