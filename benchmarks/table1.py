"""Rerun Table 1 of the NDSE paper on its own 29 features, and print it beside the published one.

    python benchmarks/table1.py [--data FOLDER | --openml] [--jobs 2]

The seeded methods start from the small bundled datasets, those of --data, or the reference datasets from OpenML.

Stages: `cells` is every cell on every tenth target, `all` is each method with its best optimizer on all
targets, and `long` is that pair on fertility, vote and Australian.
"""

import argparse
import json
import platform
import shutil
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import common
import joblib
import numpy as np

import ndse
from ndse.datasets import reference
from ndse.datasets.sources import Loaded, load_data
from ndse.execution.job import Plugin, prepare

OPTIMIZERS = ("cmaes", "mocell", "nsga2", "random", "smsemoa", "spea2")
LONG_TARGETS = {"fertility": "1473", "vote": "56", "Australian": "40981"}
PUBLISHED = {
    "gmm": ((4.51, 6.48, 6.08, 6.76, 6.02, 6.08), (2.39e-5, 0.91, 6.54)),
    "vect": ((None, 13.29, 13.66, 21.57, 12.55, 13.06), (1.67e-9, 5.50, 12.29)),
    "ndse": ((None, 2.61, 2.83, 3.89, 2.90, 2.80), (3.13e-5, 0.07, 0.51)),
    "vect-seeded": ((None, 2.04, 1.64, 2.63, 1.88, 1.94), (2.38e-9, 0.69, 2.21)),
    "ndse-seeded": ((None, 1.84, 1.75, 6.95, 1.74, 1.60), (1.18e-4, 0.11, 0.54)),
}
METHODS = (*PUBLISHED, "guided")
STAGES = ("cells", "all", "long")
LEFT_OUT = 20


@dataclass(frozen=True)
class Run:
    method: str
    optimizer: str
    key: str
    budget: int


@dataclass(frozen=True)
class Experiment:
    """The settings, and the folder of finished runs. Without a corpus, seeded runs use the bundled data."""

    corpus: Path | str | None
    folder: Path
    seed: int
    keys: tuple[str, ...]
    short_budget: int = 2_000
    long_budget: int = 100_000

    def runs(self, stage: str, method: str) -> list[Run]:
        if stage == "cells":
            return [run for optimizer in optimizers_of(method) for run in self.cell(method, optimizer)]
        optimizer = self.best_optimizer(method)
        if optimizer is None:
            return []
        if stage == "all":
            return [Run(method, optimizer, key, self.short_budget) for key in self.keys]
        return [Run(method, optimizer, key, self.long_budget) for key in LONG_TARGETS.values()]

    def cell(self, method: str, optimizer: str) -> list[Run]:
        return [Run(method, optimizer, key, self.short_budget) for key in self.keys[::10]]

    def best_optimizer(self, method: str) -> str | None:
        """The one with the lowest mean in the method's row, once that row is complete."""
        optimizers = optimizers_of(method)
        if len(optimizers) == 1:
            return optimizers[0]
        if not all(self.path(run).exists() for run in self.runs("cells", method)):
            return None
        return min(optimizers, key=lambda optimizer: np.mean(self.errors(self.cell(method, optimizer))))

    def path(self, run: Run) -> Path:
        return self.folder / run.method / f"{run.optimizer}-{run.budget}-{run.key}.json"

    def errors(self, runs: Iterable[Run]) -> list[float]:
        """The errors of those runs that have finished."""
        return [json.loads(path.read_text())["error"] for path in map(self.path, runs) if path.exists()]


def optimizers_of(method: str) -> list[str]:
    if method not in PUBLISHED:
        return [Plugin.of("method", method).trait("default_optimizer")]
    return [name for name, figure in zip(OPTIMIZERS, PUBLISHED[method][0], strict=True) if figure is not None]


@cache
def real_datasets(corpus: Path | str | None) -> list[tuple[Loaded, np.ndarray]]:
    """The datasets from which seeded runs start, each with its `paper` vector: for a reference one, the bundled."""
    if corpus == "openml":
        tables = {one.key: load_data(f"openml:{one.openml_id}").dataset for one in reference.entries() if one.openml_id}
    else:
        tables = {name: common.load(corpus, name) for name in common.table_names(corpus)}
    known, extract = common.vectors("paper"), ndse.extractor("paper")
    return [
        (load_data(data), known.loc[name].to_numpy() if corpus and name in known.index else extract(*data))
        for name, data in tables.items()
        if corpus or len(data.y) < 1000
    ]


def starts_for(target: ndse.Target, experiment: Experiment) -> list[Loaded]:
    """The real datasets but for the nearest, among which are the target itself and its duplicates."""
    real = real_datasets(experiment.corpus)
    order = np.argsort(target.error(np.array([vector for _, vector in real])), kind="stable")
    return [real[index][0] for index in np.sort(order[min(LEFT_OUT, len(real) // 5) :])]


def perform_quietly(run: Run, experiment: Experiment) -> None:
    with common.quiet():
        perform(run, experiment)


def perform(run: Run, experiment: Experiment) -> None:
    """Search, measure the best dataset afresh, and save the result."""
    wanted = common.vectors("paper").loc[run.key].to_dict()
    seed = common.seed_of(f"{experiment.seed} {run.method} {run.optimizer} {run.key}")
    job = prepare(wanted, method="ndse", optimizer=run.optimizer, features="paper", budget=run.budget, seed=seed)
    # The method is put in afterwards, so that a seeded one does not load the bundled datasets.
    job = replace(job, method=Plugin.of("method", run.method))
    if job.method.trait("seeded"):
        job = replace(job, starts=starts_for(job.target, experiment))
    started = time.process_time()
    search = job.search(job.create(job.fitness), 0)
    record = {
        "error": float(job.target.error(job.extractor(*search.best.dataset))),
        "evaluations": search.evaluations,
        "starts": len(job.starts),
        "seed": seed,
        "cpu_seconds": time.process_time() - started,
        "versions": versions(),
    }
    common.save(experiment.path(run), record)


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("ndse", "numpy", "numba", "deap")}
    return {"python": platform.python_version(), "machine": platform.machine(), **libraries}


def figure(error: float) -> str:
    return f"{error:.2f}" if error >= 0.05 else f"{error:.3g}"


def beside(errors: Sequence[float], planned: int, published: float | None) -> str:
    """Our mean, with its count of targets if some are missing, and the published figure in brackets."""
    ours = figure(np.mean(errors)) if errors else "not run"
    if 0 < len(errors) < planned:
        ours += f" on {len(errors)} targets"
    return ours if published is None else f"{ours} ({figure(published)})"


def show_tables(experiment: Experiment, methods: Sequence[str]) -> None:
    cells, overall, long = [], [], []
    sample = len(experiment.keys[::10])
    for method in methods:
        short_figures, long_figures = PUBLISHED.get(method, ((), (None,) * len(LONG_TARGETS)))
        if short_figures:
            row = [
                "-" if theirs is None else beside(experiment.errors(experiment.cell(method, name)), sample, theirs)
                for name, theirs in zip(OPTIMIZERS, short_figures, strict=True)
            ]
            cells.append([method, *row])
        if (best := experiment.best_optimizer(method)) is None:
            continue
        errors = experiment.errors(experiment.runs("all", method))
        mean = beside(errors, len(errors), min(filter(None, short_figures), default=None))
        spread = [figure(value) for value in np.quantile(errors, [0.5, 1])] if errors else ["-", "-"]
        overall.append([method, best, str(len(errors)), mean, *spread])
        pairs = zip(experiment.runs("long", method), long_figures, strict=True)
        long.append([method, best, *(beside(experiment.errors([run]), 1, theirs) for run, theirs in pairs)])
    short = f"{experiment.short_budget:,} evaluations"
    common.show(["Method", *OPTIMIZERS], cells, f"Mean error on {sample} targets, {short} (published)")
    headings = ["Method", "Optimizer", "Targets", "Mean", "Median", "Worst"]
    common.show(headings, overall, f"Each method with its best optimizer, {short} (best published)")
    title = f"Error after {experiment.long_budget:,} evaluations (published)"
    common.show(["Method", "Optimizer", *LONG_TARGETS], long, title)


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = common.parser(__doc__, data=True, resumable=True)
    parser.add_argument("--openml", action="store_const", const="openml", dest="data", help="fetch them by id")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--stages", nargs="*", choices=STAGES, default=STAGES, help="none: only print")
    parser.add_argument("--again", action="store_true", help="first delete the saved runs of --methods")
    parser.add_argument("--quick", action="store_true", help="a few small runs")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> None:
    arguments = parse(argv)
    name = f"{'quick-' * arguments.quick}{Path(arguments.data or 'bundled').name}-seed-{arguments.seed}"
    experiment = Experiment(arguments.data, arguments.out / name, arguments.seed, tuple(common.KEYS))
    if arguments.quick:
        experiment = replace(experiment, keys=experiment.keys[:2], short_budget=50, long_budget=80)
    for method in arguments.methods if arguments.again else ():
        shutil.rmtree(experiment.folder / method, ignore_errors=True)
    for stage in (stage for stage in STAGES if stage in arguments.stages):
        for method in arguments.methods:
            missing = [run for run in experiment.runs(stage, method) if not experiment.path(run).exists()]
            print(f"{stage}, {method}: {len(missing)} runs to do", file=sys.stderr, flush=True)
            joblib.Parallel(arguments.jobs)(joblib.delayed(perform_quietly)(run, experiment) for run in missing)
    show_tables(experiment, arguments.methods)


if __name__ == "__main__":
    # Workers find a cached function by its module's name, and their `__main__` is not this file.
    import table1

    try:
        table1.main()
    except ndse.NdseError as error:
        sys.exit(str(error))
