"""Time the `core` kernels and pymfe side by side on one thread, and check that they agree.

    python benchmarks/extraction.py CORPUS [--every 1]

CORPUS is a folder of KEY.arff files with an index.csv (key, label). The exit status is 1 if a goal is missed.
"""

import argparse
import csv
import logging
import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import ndse
from metafeatures.pymfe_extractor import PymfeExtractor

MEDIAN_GOAL, WORST_GOAL, TOLERANCE = 500, 100, 1e-7


def timed(extract: Callable, X: np.ndarray, y: np.ndarray, repeats: int) -> tuple[float, np.ndarray]:
    """The median CPU seconds of a whole, fresh measurement, and its vector."""
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        values = extract(X, y)
        seconds.append(time.process_time() - started)
    return statistics.median(seconds), values


def peak_megabytes(extract: Callable, X: np.ndarray, y: np.ndarray) -> float:
    """NumPy and Numba both report their arrays to tracemalloc."""
    tracemalloc.start()
    extract(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def compare_on_corpus(corpus: Path, every: int, kernels: Callable, pymfe: Callable) -> bool:
    with (corpus / "index.csv").open(newline="") as file:
        index = list(csv.DictReader(file))[::every]
    runs, largest_difference = [], 0.0
    for row in index:
        X, y = ndse.load(corpus / f"{row['key']}.arff", label=row["label"])
        (slow, expected), (fast, values) = timed(pymfe, X, y, 1), timed(kernels, X, y, 21)
        largest_difference = float(np.max([largest_difference, *np.abs(values - expected)]))
        runs.append((slow / fast, slow, fast, row["key"], X.shape))
    runs.sort()
    print(f"| Of {len(runs)} datasets | Key | Shape | pymfe, ms | Kernels, ms | Ratio |\n|---|---|---|---|---|---|")
    for title, (ratio, slow, fast, key, shape) in (
        ("Worst", runs[0]),
        ("Median", runs[len(runs) // 2]),
        ("Best", runs[-1]),
    ):
        print(f"| {title} | {key} | {shape[0]} x {shape[1]} | {slow * 1e3:.0f} | {fast * 1e3:.3f} | {ratio:.0f} |")
    print(f"\nLargest difference from pymfe: {largest_difference:.1e}\n")
    return runs[len(runs) // 2][0] >= MEDIAN_GOAL and runs[0][0] >= WORST_GOAL and largest_difference <= TOLERANCE


def show_scaling(kernels: Callable, pymfe: Callable) -> None:
    print("| Table | pymfe, ms | Kernels, ms | Ratio | pymfe, MB | Kernels, MB |\n|---|---|---|---|---|---|")
    for rows, columns in (1000, 20), (10_000, 20), (1000, 200):
        rng = np.random.default_rng(0)
        X = rng.standard_normal((rows, columns))
        y = (X[:, :3].sum(axis=1) + rng.standard_normal(rows) > 0).astype(np.int64)
        slow, fast = timed(pymfe, X, y, 3)[0], timed(kernels, X, y, 21)[0]
        print(
            f"| {rows:,} x {columns} | {slow * 1e3:.0f} | {fast * 1e3:.2f} | {slow / fast:.0f} "
            f"| {peak_megabytes(pymfe, X, y):.1f} | {peak_megabytes(kernels, X, y):.1f} |"
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--every", type=int, default=1, help="use every Nth dataset")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    kernels = ndse.extractor("core")
    pymfe = PymfeExtractor(kernels.names)
    for extract in kernels, pymfe:
        extract(*ndse.load("vote"))
    with threadpool_limits(1):
        met = compare_on_corpus(arguments.corpus, arguments.every, kernels, pymfe)
        show_scaling(kernels, pymfe)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
