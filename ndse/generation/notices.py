"""What a user should know of a target before its search, and of a result after it."""

import logging
from collections.abc import Mapping
from typing import Any

from metafeatures.feature_set import specs_of
from ndse.execution.job import Job
from ndse.generation.assessment import outside_real
from ndse.report.text import lost_leads

_log = logging.getLogger(__name__)

_MOST_LISTED = 6
_MUCH_RESIZED = 1.5


def warn_of_target(job: Job) -> None:
    """Say if it is unlike any real dataset, or if `rows` changes what its counts mean."""
    if job.target is None or job.extractor is None:
        return
    if outside := outside_real(job.target, job.extractor):
        # A target that is itself a dataset is unusual, but plainly not impossible.
        level = logging.WARNING if job.data is None else logging.INFO
        _log.log(level, "The target lies far outside the reference datasets, in sigmas: %s.", _listed(outside))
    warn_if_resized(job)


def warn_if_resized(job: Job) -> bool:
    """Whether it warned that counts which grow with the rows are kept at those of a table of another length."""
    if job.target is None or job.rows is None or (job.data is not None and job.samples_rows):
        return False
    specs = specs_of(job.extractor)
    stated = next((job.target.values[spec.name] for spec in specs if spec.quantity == "nr_inst"), None)
    rows = len(job.data.y) if job.data is not None else stated
    weighted = (spec for spec, weight in zip(specs, job.target.weights, strict=True) if weight)
    counts = [spec.name for spec in weighted if spec.grows_with_rows and spec.quantity != "nr_inst"]
    if not rows or not counts or 1 / _MUCH_RESIZED < job.rows / rows < _MUCH_RESIZED:
        return False
    _log.warning(
        "The target has %d rows, and with %d these keep its values although they grow with the rows: %s. The task "
        "will be much %s than the target's. To keep its difficulty, use `twin` with `rows=`, or leave them out.",
        *(rows, job.rows, ", ".join(counts), "easier" if job.rows > rows else "harder"),
    )
    return True


def warn_of_misses(record: Mapping[str, Any], subject: str) -> None:
    """Name the features that a result misses."""
    if misses := record.get("misses"):
        advice = (
            "The search had stalled, so these values may contradict each other or the constraints."
            if record["stalled"]
            else f"A larger `{'time' if record['status'] == 'time limit' else 'budget'}=` may help."
        )
        _log.warning("%s misses its target, in sigmas: %s. %s", subject, _listed(misses), advice)


def warn_of_order(record: Mapping[str, Any], subject: str) -> None:
    """Name the learners that finish out of the order which a result was to have."""
    if lost := lost_leads(record):
        test = record["summary"].get("tested_on", "new folds")
        _log.warning("%s does not keep its order on %s: %s. Try a larger `budget=`.", subject, test, lost)


def _listed(sigmas: Mapping[str, float]) -> str:
    shown = [f"{name} {value:+.2f}" for name, value in sigmas.items()][:_MOST_LISTED]
    return ", ".join(shown) + (f" and {len(sigmas) - len(shown)} more" if len(sigmas) > len(shown) else "")
