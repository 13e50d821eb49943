"""The synthetic datasets of a study: the suite's own, a fill that is made again without a leak, and controls."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ndse.core.dataset import Task
from ndse.core.errors import InputError
from ndse.core.protocols import Extractor
from ndse.datasets.sources import Loaded
from ndse.execution.config import SearchConfig
from ndse.execution.executor import Progress, Workers
from ndse.studies.controls import control_tables
from ndse.studies.leaks import Split, Synthetic
from ndse.studies.progress import ProgressCounter
from ndse.studies.real import Real
from ndse.studies.scoring import Scored, Scorer, real_folds
from ndse.suites.collection import collection_of
from ndse.suites.filling import Plan, fill_collection
from ndse.suites.manifest import STUDY, Record
from ndse.suites.members import digest
from ndse.suites.reading import Suite
from ndse.suites.request import Request
from ndse.targets.features import measure

_PLUGINS = ("method", "optimizer", "fitness", "features", "task")
_SEARCH = (*_PLUGINS, "budget", "seed", "time", "scale", "weights", "rows", "columns", "class_weights")


def score_suite(
    suite: Suite, made: Sequence[Synthetic], real: Sequence[Real], scorer: Scorer, steps: ProgressCounter
) -> None:
    """Score a suite's datasets, which `made` stands for, and compare the content of each with the real ones."""

    def datasets() -> Iterator[Scored]:
        for synthetic, instance in zip(made, suite, strict=True):
            synthetic.examine(instance.dataset, real)
            yield instance.dataset, instance.folds, synthetic.scores

    scorer.score(datasets(), steps.advance)


def scored_controls(
    count: int, task: Task, extract: Extractor, scorer: Scorer, steps: ProgressCounter
) -> list[Synthetic]:
    """The first `count` of the `control_tables`, measured and scored. They are the same in every study."""
    controls: list[Synthetic] = []

    def datasets() -> Iterator[Scored]:
        for table in control_tables(0, count, task):
            values = dict(zip(extract.names, measure(extract, table).tolist(), strict=True))
            controls.append(Synthetic("", values, table.class_counts.tolist()))
            yield table, real_folds(table), controls[-1].scores

    scorer.score(datasets(), steps.advance)
    return controls


def refill(suite: Suite, split: Split, parents: Sequence[Real], workers: Workers, progress: Progress) -> Suite:
    """The same fill, in a folder inside it, that knows no real datasets but `parents` and those to train on.

    A fill otherwise takes two things from the 298 reference datasets: the scale of a feature that does not vary in
    its collection, and the ranges off a grid's axes.
    """
    settings = suite.manifest["settings"]
    request = _request_of(settings)
    defined = (real for real in split.training if all(map(math.isfinite, real.values.values())))
    training = sorted(defined, key=lambda real: real.name)
    starts = [Loaded(real.data, real.source["name"], real.source) for real in parents if real.data is not None]
    records = [
        {"name": real.name, "given": None, "source": real.source, "classes": real.classes, "values": real.values}
        for real in training
    ]
    config = request.config
    tables = {real.name: config.measured_rows(real.data) for real in training if real.data and config.samples_rows}
    collection = collection_of(records, config, own_sigmas=True, tables=tables)
    collection = replace(collection, job=replace(collection.job, starts=starts))
    name = digest([settings, collection.fingerprint, [digest(start.dataset) for start in starts]])[:16]
    plan = Plan(settings["count"], settings["axes"], settings["bins"], known={})
    return fill_collection(request, collection, plan, suite.path / STUDY / "fills" / name, workers, progress)


def _request_of(settings: Record) -> Request:
    """Plugins are recorded by name, and their options as JSON, so not every fill from Python can be repeated."""
    search = {**{key: settings[key] for key in _SEARCH if key in settings}, **settings["options"]}
    try:
        return Request(SearchConfig.of(**search), settings["file_format"])
    except TypeError as error:
        raise InputError(f"Its options are not plain values ({error}).") from error
