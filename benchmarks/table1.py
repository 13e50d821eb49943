"""Rerun Table 1 of the NDSE paper on its own 29 features, and print it beside the published one.

    python benchmarks/table1.py CORPUS --jobs 2

CORPUS is a folder of KEY.arff files with an index.csv (key, label), or `openml` to fetch the datasets by id.
Only the seeded methods read it. Each finished run is a file under --out, so the same command resumes.

Stages: `cells` is every cell on every tenth target, `all` is each method with its best optimizer on all
targets, and `long` is that pair on fertility, vote and Australian.
"""

import argparse
import csv
import json
import logging
import platform
import shutil
import sys
import time
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

import ndse
from ndse.datasets import bundled, reference
from ndse.datasets.sources import Loaded, load_data
from ndse.execution.job import Plugin, prepare
from ndse.io.atomic import write_atomically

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


@dataclass(frozen=True)
class Run:
    method: str
    optimizer: str
    key: str
    budget: int


@dataclass(frozen=True)
class Experiment:
    """The settings, and the folder of finished runs. Without a corpus, seeded runs use the bundled data."""

    corpus: str | None
    folder: Path
    seed: int
    keys: tuple[str, ...]
    short_budget: int = 2_000
    long_budget: int = 100_000
    left_out: int = 20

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
def reference_vectors() -> dict[str, np.ndarray]:
    keys = [entry.key for entry in reference.entries()]
    return dict(zip(keys, reference.table("paper").vectors, strict=True))


@cache
def real_datasets(corpus: str | None) -> list[tuple[Loaded, np.ndarray]]:
    """The datasets from which seeded runs start, each with its `paper` vector."""
    # Their notices would drown the progress.
    logging.disable(logging.WARNING)
    try:
        return _load_real_datasets(corpus)
    finally:
        logging.disable(logging.NOTSET)


def _load_real_datasets(corpus: str | None) -> list[tuple[Loaded, np.ndarray]]:
    if corpus is None:
        loaded = [load_data(record.name) for record in bundled.catalogue() if record.rows < 1000]
        return [(one, ndse.extractor("paper")(*one.dataset)) for one in loaded]
    vectors = reference_vectors()
    if corpus == "openml":
        entries = [entry for entry in reference.entries() if entry.openml_id]
        return [(load_data(f"openml:{entry.openml_id}"), vectors[entry.key]) for entry in entries]
    with Path(corpus, "index.csv").open(encoding="utf-8", newline="") as file:
        return [
            (load_data(Path(corpus, f"{row['key']}.arff"), label=row["label"]), vectors[row["key"]])
            for row in csv.DictReader(file)
        ]


def starts_for(target: ndse.Target, experiment: Experiment) -> list[Loaded]:
    """The real datasets but for the nearest, among which are the target itself and its duplicates."""
    real = real_datasets(experiment.corpus)
    order = np.argsort(target.error(np.array([vector for _, vector in real])), kind="stable")
    return [real[index][0] for index in np.sort(order[experiment.left_out :])]


def perform(run: Run, experiment: Experiment) -> None:
    """Search, measure the best dataset afresh, and save the result."""
    wanted = dict(zip(reference.table("paper").names, reference_vectors()[run.key].tolist(), strict=True))
    seed = zlib.crc32(f"{experiment.seed} {run.method} {run.optimizer} {run.key}".encode())
    job = prepare(wanted, method="ndse", optimizer=run.optimizer, features="paper", budget=run.budget, seed=seed)
    # The method is put in afterwards, so that a seeded one does not load the bundled datasets.
    job = replace(job, method=Plugin.of("method", run.method))
    if job.method.trait("seeded"):
        job = replace(job, starts=starts_for(job.target, experiment))
    started = time.process_time()
    with threadpool_limits(1):
        search = job.search(job.create(job.fitness), 0)
    record = {
        "error": float(job.target.error(job.extractor(*search.best.dataset))),
        "evaluations": search.evaluations,
        "starts": len(job.starts),
        "seed": seed,
        "cpu_seconds": time.process_time() - started,
        "versions": versions(),
    }
    experiment.path(run).parent.mkdir(parents=True, exist_ok=True)
    write_atomically(experiment.path(run), json.dumps(record).encode())


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("ndse", "numpy", "numba", "deap")}
    return {"python": platform.python_version(), "machine": platform.machine(), **libraries}


def markdown(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join([f"{title}\n", *(f"| {' | '.join(line)} |" for line in lines), ""])


def figure(error: float) -> str:
    return f"{error:.2f}" if error >= 0.05 else f"{error:.3g}"


def beside(errors: Sequence[float], planned: int, published: float | None) -> str:
    """Our mean, with its count of targets if some are missing, and the published figure in brackets."""
    ours = figure(np.mean(errors)) if errors else "not run"
    if 0 < len(errors) < planned:
        ours += f" on {len(errors)} targets"
    return ours if published is None else f"{ours} ({figure(published)})"


def tables(experiment: Experiment, methods: Sequence[str]) -> str:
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
    return "\n".join(
        [
            markdown(f"Mean error on {sample} targets, {short} (published)", ["Method", *OPTIMIZERS], cells),
            markdown(
                f"Each method with its best optimizer, {short} (best published)",
                ["Method", "Optimizer", "Targets", "Mean", "Median", "Worst"],
                overall,
            ),
            markdown(
                f"Error after {experiment.long_budget:,} evaluations (published)",
                ["Method", "Optimizer", *LONG_TARGETS],
                long,
            ),
        ]
    )


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", nargs="?", metavar="CORPUS")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--stages", nargs="*", choices=STAGES, default=STAGES, help="none: only print")
    parser.add_argument("--again", action="store_true", help="first delete the saved runs of --methods")
    parser.add_argument("--quick", action="store_true", help="a few small runs, which need no CORPUS")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("benchmark-out/table1"))
    arguments = parser.parse_args(argv)
    seeded = any(Plugin.of("method", method).trait("seeded") for method in arguments.methods)
    if arguments.corpus is None and seeded and arguments.stages and not arguments.quick:
        parser.error("The seeded methods start from real data. Give CORPUS, or use --quick.")
    if arguments.corpus not in (None, "openml") and not Path(arguments.corpus, "index.csv").is_file():
        parser.error(f"{arguments.corpus} has no index.csv. Give the corpus's folder, or `openml`.")
    return arguments


def main(argv: Sequence[str] | None = None) -> None:
    arguments = parse(argv)
    name = f"{'quick-' * arguments.quick}seed-{arguments.seed}"
    experiment = Experiment(arguments.corpus, arguments.out / name, arguments.seed, tuple(reference_vectors()))
    if arguments.quick:
        left_out = experiment.left_out if arguments.corpus else 3
        experiment = replace(experiment, keys=experiment.keys[:2], short_budget=50, long_budget=80, left_out=left_out)
    for method in arguments.methods if arguments.again else ():
        shutil.rmtree(experiment.folder / method, ignore_errors=True)
    for stage in (stage for stage in STAGES if stage in arguments.stages):
        for method in arguments.methods:
            missing = [run for run in experiment.runs(stage, method) if not experiment.path(run).exists()]
            print(f"{stage}, {method}: {len(missing)} runs to do", file=sys.stderr, flush=True)
            joblib.Parallel(arguments.jobs)(joblib.delayed(perform)(run, experiment) for run in missing)
    print(tables(experiment, arguments.methods))


if __name__ == "__main__":
    # Workers find a cached function by its module's name, and their `__main__` is not this file.
    import table1

    try:
        table1.main()
    except ndse.NdseError as error:
        sys.exit(str(error))
