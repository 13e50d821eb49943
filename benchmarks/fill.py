"""How well `ndse fill` fills the corpus's gaps, with every dataset measured by an outside judge.

    python benchmarks/fill.py JUDGE cells [--axes A,B ...]   occupied cells of 10 by 10 grids, and time
    python benchmarks/fill.py JUDGE space [--count 200]      nearest neighbours, against make_classification

JUDGE is a Python file with `read`, `prepare`, `measure` and `reference`, built on plain pymfe.
"""

import argparse
import importlib.util
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification

import ndse

_ROUNDING = 1e-6


def load_judge(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location("judge", path)
    assert spec is not None and spec.loader is not None
    judge = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(judge)
    return judge


def fill(judge: Any, out: Path, *options: str) -> tuple[np.ndarray, float]:
    """The judge's vectors of one run's datasets, and the run's wall-clock seconds."""
    started = time.monotonic()
    command = [sys.executable, "-m", "ndse", "fill", "--quiet", "--out", str(out), *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    seconds = time.monotonic() - started
    files = sorted((out / "datasets").glob("*.csv"))
    return np.array([judge.measure(*judge.prepare(judge.read(file))) for file in files]), seconds


def within(vectors: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Whether each vector has every feature inside the real range."""
    slack = _ROUNDING * real.std(axis=0)
    return ((vectors >= real.min(axis=0) - slack) & (vectors <= real.max(axis=0) + slack)).all(axis=1)


def occupied(points: np.ndarray, real: np.ndarray) -> int:
    ranges = np.column_stack([real.min(axis=0), real.max(axis=0)])
    return np.count_nonzero(np.histogram2d(*points.T, bins=10, range=ranges)[0])


def cells(judge: Any, pairs: list[str], folder: Path, options: list[str]) -> None:
    reference = judge.reference()
    real = reference.to_numpy()
    print("| axes | before | after | new datasets | within the real ranges | seconds |\n" + "| --- " * 6 + "|")
    for pair in pairs:
        new, seconds = fill(judge, folder / pair, "--axes", pair, "--count", "100", *options)
        axes = reference.columns.get_indexer(pair.split(","))
        before, after = (occupied(points[:, axes], real[:, axes]) for points in (real, np.vstack([real, new])))
        print(
            f"| {pair} | {before} | {after} | {len(new)} | {within(new, real).sum()} | {seconds:.0f} |",
            flush=True,
        )


def draws(real_shapes: np.ndarray, varied: bool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """`make_classification` at the sizes of real datasets, or with sizes and all parameters drawn."""
    rng = np.random.default_rng(0)
    while True:
        rows, columns = real_shapes[rng.integers(len(real_shapes))].astype(int)
        seed = int(rng.integers(2**31))
        if not varied:
            yield make_classification(rows, max(columns, 4), random_state=seed)
            continue
        rows, columns = rng.integers(20, 1001), round(np.exp(rng.uniform(np.log(2), np.log(100))))
        informative = rng.integers(1, columns + 1)
        yield make_classification(
            rows,
            columns,
            n_informative=informative,
            n_redundant=rng.integers(columns - informative + 1),
            n_clusters_per_class=rng.integers(1, min(4, 2 ** min(informative - 1, 2)) + 1),
            weights=[rng.uniform(0.5, 0.95)],
            flip_y=rng.uniform(0, 0.3),
            class_sep=rng.uniform(0.1, 3),
            random_state=seed,
        )


def control(real: np.ndarray, count: int, varied: bool) -> np.ndarray:
    """The first `count` draws inside the real ranges. The kernels measure them, as they equal the judge."""
    extract = ndse.extractor("core")
    vectors = (extract(X, y) for X, y in draws(real[:, :2], varied))
    inside = (vector for vector in vectors if within(vector[None], real)[0])
    return np.array([next(inside) for _ in range(count)])


def space(judge: Any, count: int, folder: Path, options: list[str]) -> None:
    real = judge.reference().to_numpy()
    new, seconds = fill(judge, folder / "space", "--count", str(count), *options)
    print(f"fill made {len(new)} datasets in {seconds:.0f} seconds.\n")
    print("| datasets | within the real ranges | to any other | to a real one | to one of its own kind |")
    print("| --- " * 5 + "|")
    for name, vectors in {
        "ndse fill": new,
        "make_classification, real sizes": control(real, count, varied=False),
        "make_classification, all parameters drawn": control(real, count, varied=True),
    }.items():
        inside = vectors[within(vectors, real)] / real.std(axis=0)
        to_real = cdist(inside, real / real.std(axis=0)).min(axis=1)
        to_own = np.partition(cdist(inside, inside), 1, axis=1)[:, 1]
        means = (np.minimum(to_real, to_own).mean(), to_real.mean(), to_own.mean())
        print(f"| {name} | {len(inside)} | {' | '.join(f'{mean:.2f}' for mean in means)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("judge", type=Path)
    parser.add_argument("part", choices=["cells", "space"])
    parser.add_argument("--axes", nargs="+", default=["mut_inf.max,cor.mean"])
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--jobs", default="2")
    parser.add_argument("--keep", type=Path, help="keep the datasets here; a second run then resumes")
    arguments = parser.parse_args()
    judge, options = load_judge(arguments.judge), ["--jobs", arguments.jobs]
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        if arguments.part == "cells":
            cells(judge, arguments.axes, folder, options)
        else:
            space(judge, arguments.count, folder, options)


if __name__ == "__main__":
    main()
