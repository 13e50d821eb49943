"""The synthetic datasets of a study: the suite's own, those that are made again without a leak, and controls."""

import math
from collections.abc import Iterator, Sequence

from ndse.core.dataset import Task
from ndse.core.errors import InputError
from ndse.core.protocols import Extractor
from ndse.datasets.sources import Loaded
from ndse.execution.executor import Progress, Workers
from ndse.learners.folds import assign_folds
from ndse.store.layout import STUDY
from ndse.store.reading import Suite
from ndse.studies.controls import control_tables
from ndse.studies.leaks import MetaSplit, Synthetic
from ndse.studies.progress import ProgressCounter
from ndse.studies.real import Real
from ndse.studies.scoring import Scored, Scorer
from ndse.suites.refilling import refill
from ndse.targets.features import measure

_RECIPES = {"fill": refill}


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
            yield table, assign_folds(table), controls[-1].scores

    scorer.score(datasets(), steps.advance)
    return controls


def remake(
    suite: Suite, recipe: str, split: MetaSplit, parents: Sequence[Real], workers: Workers, progress: Progress
) -> Suite:
    """The same folder, made inside itself, that knows no real datasets but `parents` and those to train on."""
    if recipe not in _RECIPES:
        raise InputError(f"This ndse does not know the recipe {recipe!r}. Upgrade ndse.")
    defined = (real for real in split.training if all(map(math.isfinite, real.values.values())))
    training = sorted(defined, key=lambda real: real.name)
    records = [
        {"name": real.name, "given": None, "source": real.source, "classes": real.classes, "values": real.values}
        for real in training
    ]
    tables = {real.name: real.data for real in training if real.data is not None}
    starts = [Loaded(real.data, real.source["name"], real.source) for real in parents if real.data is not None]
    within = suite.path / STUDY / "fills"
    return _RECIPES[recipe](suite.manifest["settings"], records, tables, starts, within, workers, progress)
