"""What the benchmarks share: flags, data, plain pymfe as the judge, resumable runs, measurements and tables.

A benchmark is run as `python benchmarks/NAME.py`, so it must not have the name of a package that it imports.
"""

import argparse
import json
import logging
import os
import statistics
import subprocess
import sys
import time
import tracemalloc
import warnings
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import ndse
from ndse.datasets import bundled, reference
from ndse.datasets.sources import expand

KEYS = [entry.key for entry in reference.entries()]


def parser(usage: str, *, data: bool = False, resumable: bool = False) -> argparse.ArgumentParser:
    """A parser with `--data` if the benchmark reads tables, and with `--jobs` and `--out` if it uses `results`."""
    made = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawTextHelpFormatter)
    if data:
        made.add_argument("--data", type=Path, metavar="FOLDER", help="data files to use for the bundled datasets")
    if resumable:
        made.add_argument("--jobs", type=int, default=1)
        out = Path("benchmark-out", Path(sys.argv[0]).stem)
        made.add_argument("--out", type=Path, default=out, help="finished runs, from which the same command resumes")
    return made


def quiet() -> threadpool_limits:
    """Silence ndse's notices for good. As a context, it also holds BLAS to one thread."""
    logging.disable(logging.WARNING)
    return threadpool_limits(1)


def table_names(folder: Path | None, task: str = "classification") -> list[str]:
    """The tables in a folder, in the order of its ``index.csv`` if it has one. Without a folder, the bundled ones."""
    if folder is None:
        return [entry.name for entry in bundled.catalogue(task)]
    return list(_files(folder))


def load(folder: Path | None, name: str, **options: Any) -> ndse.Dataset:
    """One of `table_names`, with the options of `ndse.load`."""
    return ndse.load(file_of(folder, name), label=_files(folder)[name][1] if folder else None, **options)


def file_of(folder: Path | None, name: str) -> Path | str:
    """One of `table_names`, as ndse's functions take it."""
    return _files(folder)[name][0] if folder else name


@cache
def _files(folder: Path) -> dict[str, tuple[Path, str | None]]:
    """Each table's file and label column. An ``index.csv`` (key, label) lists files named KEY.arff."""
    if not folder.is_dir():
        sys.exit(f"{folder} is not a folder. Give one with data files, or leave out --data.")
    if not (folder / "index.csv").exists():
        return {Path(file).stem: (Path(file), None) for file in expand([folder])}
    labels = pd.read_csv(folder / "index.csv", dtype=str, index_col="key")["label"]
    return {key: (folder / f"{key}.arff", label) for key, label in labels.items()}


@cache
def vectors(features: str = "core") -> pd.DataFrame:
    """A set's bundled vectors of the 298 reference datasets, by key."""
    table = reference.table(features)
    return pd.DataFrame(table.vectors, KEYS, table.names)


def seed_of(name: str, repeat: int = 0) -> int:
    """A target's own seed, which the other targets and their order do not change."""
    return zlib.crc32(name.encode(), repeat)


def judge(X: np.ndarray, y: np.ndarray, features: str = "core", seed: int = 0) -> pd.Series:
    """A set's vector by plain pymfe, with every column as a number. In `core`, a summary of too few values is 0."""
    from pymfe.mfe import MFE

    names, X = vectors(features).columns, X[:, np.ptp(X, axis=0) > 0]
    measures = sorted({name.partition(".")[0] for name in names})
    with warnings.catch_warnings(action="ignore"):
        pymfe = MFE(groups="all", features=measures, summary=["mean", "sd", "min", "max"], random_state=seed)
        found, values = pymfe.fit(X, y, cat_cols=None, suppress_warnings=True).extract(suppress_warnings=True)
    vector = pd.Series(values, found, dtype=float)[names]
    return vector.fillna(dict.fromkeys(names[names.str.contains(r"\.sd$|^nodes_|^cor\.")], 0.0))


def error(vector: pd.Series, target: pd.Series, features: str = "core") -> float:
    """The sum of squared differences, each in standard deviations of the reference datasets."""
    return float(np.square(((vector - target) / vectors(features).std(ddof=0))[target.index].to_numpy()).sum())


def results(task: Callable[..., Any], cases: Iterable[tuple], out: Path, jobs: int = 1) -> list[Any]:
    """`task(*case)` for each case. Each result is kept as JSON under `out`, and is read from there if it exists."""
    return joblib.Parallel(jobs)(joblib.delayed(_result)(task, case, out / task.__name__) for case in cases)


def _result(task: Callable[..., Any], case: tuple, folder: Path) -> Any:
    words = (f"{one.name}-{seed_of(str(one.resolve())):x}" if isinstance(one, Path) else str(one) for one in case)
    path = folder / f"{'_'.join(words)}.json"
    if not path.exists():
        with quiet():
            save(path, task(*case))
    return json.loads(path.read_text())


def save(path: Path, result: Any) -> None:
    """Write JSON so that an interrupted run leaves no half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".tmp").write_text(json.dumps(result))
    path.with_suffix(".tmp").replace(path)


def cpu_seconds(action: Callable[[], object], repeats: int = 1) -> float:
    """The median CPU time of an action."""
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        action()
        seconds.append(time.process_time() - started)
    return statistics.median(seconds)


def peak_megabytes(action: Callable[[], object]) -> float:
    """The most memory that an action holds. NumPy and Numba both report their arrays to tracemalloc."""
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


@dataclass(frozen=True)
class Process:
    """A finished process's seconds, its peak memory and what it wrote to stderr."""

    wall: float
    cpu: float
    megabytes: float
    notices: str


def run_ndse(*arguments: object, **options: Any) -> Process:
    """Run the command line, with the options of `Popen`. Only `wait4` gives one child's own peak memory."""
    command, started = [sys.executable, "-m", "ndse", *map(str, arguments)], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options) as process:
        notices = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command[2:])} failed:\n{notices}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Process(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6, notices)


def show(headings: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """Print a Markdown table, each row as it comes. Floats get three digits."""
    if title:
        print(f"{title}\n")
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|", flush=True)
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
