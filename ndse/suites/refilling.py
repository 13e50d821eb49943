"""A fill that is made again from other real datasets, which is all that a study needs of this package."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ndse.core.dataset import Dataset
from ndse.core.errors import InputError
from ndse.datasets.sources import Loaded
from ndse.execution.config import SearchConfig
from ndse.execution.executor import Progress, Workers
from ndse.store.digests import digest
from ndse.store.layout import Record
from ndse.store.reading import Suite
from ndse.suites.collection import collection_of
from ndse.suites.filling import FillPlan, fill_collection
from ndse.suites.request import Request

_PLUGINS = ("method", "optimizer", "fitness", "features", "task")
_SEARCH = (*_PLUGINS, "budget", "seed", "time", "scale", "weights", "rows", "columns", "class_weights")


def refill(
    settings: Record,
    records: list[Record],
    tables: Mapping[str, Dataset],
    starts: Sequence[Loaded],
    within: Path,
    workers: Workers,
    progress: Progress,
) -> Suite:
    """The fill of these `settings`, in a folder `within` another, that knows no datasets but `records` and `starts`.

    A fill otherwise takes two things from the 298 reference datasets: the scale of a feature that does not vary in
    its collection, and the ranges off a grid's axes. `tables` has the rows of those records that have any.
    """
    request = _request_of(settings)
    config = request.config
    tables = {name: config.measured_rows(table) for name, table in tables.items() if config.samples_rows}
    collection = collection_of(records, config, own_sigmas=True, tables=tables)
    collection = replace(collection, job=replace(collection.job, starts=list(starts)))
    name = digest([settings, collection.fingerprint, [digest(start.dataset) for start in starts]])[:16]
    plan = FillPlan(settings["count"], settings["axes"], settings["bins"], known={})
    return fill_collection(request, collection, plan, within / name, workers, progress)


def _request_of(settings: Record) -> Request:
    """Plugins are recorded by name, and their options as JSON, so not every fill from Python can be repeated."""
    search = {**{key: settings[key] for key in _SEARCH if key in settings}, **settings["options"]}
    try:
        return Request(SearchConfig.of(**search), settings["file_format"])
    except TypeError as error:
        raise InputError(f"Its options are not plain values ({error}).") from error
