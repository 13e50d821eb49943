"""The synthetic datasets of a study: the suite's own, and those of a fill that is made again without a leak."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ndse.data.sources import Loaded
from ndse.workflows.studies.leaks import Split, Synthetic
from ndse.workflows.studies.real import Real
from ndse.workflows.studies.scoring import Scored, Scorer
from ndse.workflows.suites.collection import collection_of
from ndse.workflows.suites.filling import Plan, fill_collection
from ndse.workflows.suites.manifest import Record
from ndse.workflows.suites.members import digest
from ndse.workflows.suites.reading import Suite
from ndse.workflows.suites.request import Progress, Request
from ndse.workflows.suites.workers import Workers

_log = logging.getLogger(__name__)

_SEARCH = ("method", "optimizer", "fitness", "features", "budget", "scale", "rows", "columns", "class_weights")


def score_suite(
    suite: Suite, made: Sequence[Synthetic], real: Sequence[Real], scorer: Scorer, done: Callable[[bool], object]
) -> None:
    """Score a suite's datasets, which `made` stands for, and compare each with the real ones."""

    def datasets() -> Iterator[Scored]:
        for synthetic, instance in zip(made, suite, strict=True):
            synthetic.examine(instance.dataset, real)
            yield instance.dataset, instance.folds, synthetic.scores

    scorer.score(datasets(), done)


def request_of(settings: Record) -> Request:
    """The request that a fill's settings record. Its plugins have to be registered under their names."""
    search: dict[str, Any] = {key: settings[key] for key in (*_SEARCH, "seed", "time", "weights")}
    search |= settings["options"]
    return Request.of(search, format=settings["file_format"], label=None, drop=(), max_rows=None)


def refill(
    request: Request,
    settings: Record,
    split: Split,
    parents: Sequence[Real],
    folder: Path,
    workers: Workers,
    progress: Progress,
) -> Suite:
    """A fill with the same settings, in a subfolder, that knows only `parents` and the training datasets.

    A fill otherwise takes from the 298 reference datasets the scale of a feature that does not vary in its
    collection, and the ranges off a grid's axes.
    """
    job = request.job
    assert job.target is not None
    records = [
        {"name": real.name, "given": None, "source": real.source, "classes": real.classes, "values": real.values}
        for real in sorted(split.training, key=lambda real: real.name)
    ]
    spread = np.array([[record["values"][name] for name in job.target.names] for record in records]).std(axis=0)
    target = replace(job.target, sigmas=np.where(spread > 1e-9, spread, 1.0))
    starts = [Loaded(real.data, real.source["name"], real.source) for real in parents if real.data is not None]
    request = replace(request, job=replace(job, target=target, starts=starts))
    plan = Plan(settings["count"], settings["axes"], settings["bins"], known={})
    facts = [[one["name"], one["source"], [f"{value:.6g}" for value in one["values"].values()]] for one in records]
    out = folder / digest([settings, facts, [digest(start.dataset) for start in starts]])[:16]
    return fill_collection(request, collection_of(records, request), plan, out, workers, progress)
